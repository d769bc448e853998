cases += [
  ['analysis', files('test-analysis.c'), [render]],
  ['transforms', files('test-transforms.c'), [render]],
  ['costs', files('test-costs.c'), [render]],
  ['scale', files('test-scale.c'), [analysis]],
]
