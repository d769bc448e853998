cases += [
  ['heatmap', files('test-heatmap.c'), [analysis]],
  ['memory', files('test-memory.c'), []],
]
