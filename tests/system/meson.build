cases += [
  ['maps', files('test-maps.c'), [system]],
]
