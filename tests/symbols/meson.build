cases += [
  ['names', files('test-names.c'), []],
]
