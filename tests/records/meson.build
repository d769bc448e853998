cases += [
  ['growth', files('test-growth.c'), [importer]],
  ['aarch64-hits', files('test-aarch64-hits.c'), [records]],
  ['block-set', files('test-block-set.c'), [records]],
  ['differential', files('test-differential.c'), [records]],
  ['heap-records', files('test-heap-records.c'), [live]],
  ['parallel-unwind', files('test-parallel-unwind.c'), [records]],
  ['skid', files('test-skid.c'), [records]],
]
