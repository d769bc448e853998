cases += [
  ['aarch64-hits', files('test-aarch64-hits.c'), [records]],
  ['parallel-unwind', files('test-parallel-unwind.c'), [records]],
  ['skid', files('test-skid.c'), [records]],
]
