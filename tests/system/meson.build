cases += [
  ['linux', files('test-linux.c'), [system]],
  ['maps', files('test-maps.c'), [system]],
  ['processes', files('test-processes.c'), [system]],
]
