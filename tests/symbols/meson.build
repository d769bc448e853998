cases += [
  ['names', files('test-names.c'), []],
  ['truncation', files('test-truncation.c'), [symbols]],
]
