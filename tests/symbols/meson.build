cases += [
  ['isa', files('test-isa.c'), [isa]],
  ['names', files('test-names.c'), []],
  ['truncation', files('test-truncation.c'), [symbols]],
]
