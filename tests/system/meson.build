cases += [
  ['maps', files('test-maps.c'), [system]],
  ['processes', files('test-processes.c'), [system]],
]
