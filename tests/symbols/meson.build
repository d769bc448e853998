cases += [
  ['aarch64-decoder', files('test-aarch64.c'), [isa]],
  ['block-types', files('test-block-types.c'), [symbols]],
  ['isa', files('test-isa.c'), [isa]],
  ['names', files('test-names.c'), []],
  ['truncation', files('test-truncation.c'), [symbols]],
]
