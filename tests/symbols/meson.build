cases += [
  ['aarch64-decoder', files('test-aarch64.c'), [isa]],
  ['block-types', files('test-block-types.c'), [symbols]],
  ['debug-forms', files('test-debug-forms.c'), []],
  ['runtimes', files('test-runtimes.c'), []],
  ['stack-changes', files('test-stack-changes.c'), []],
  ['isa', files('test-isa.c'), [isa]],
  ['names', files('test-names.c'), []],
  ['truncation', files('test-truncation.c'), [symbols]],
]
