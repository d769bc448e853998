cases += [
  ['analysis', files('test-analysis.c'), [render]],
  ['scale', files('test-scale.c'), [analysis]],
]
