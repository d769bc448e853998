cases += [
  ['parallel-unwind', files('test-parallel-unwind.c'), [records]],
]
