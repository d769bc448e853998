cases += [
  ['heap-totals', files('test-heap-totals.c'), []],
  ['preload', files('test-preload.c'), []],
]
