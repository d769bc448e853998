cases += [
  ['export', files('test-export.c'), []],
]
