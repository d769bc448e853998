cases += [
  ['noise', files('test-noise.c'), []],
  ['page', files('test-page.c'), []],
  ['export', files('test-export.c'), []],
  ['reports', files('test-reports.c'), []],
  ['heap-reports', files('test-heap-reports.c'), []],
  ['views', files('test-views.c'), [export]],
]
