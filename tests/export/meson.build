cases += [
  ['export', files('test-export.c'), []],
  ['reports', files('test-reports.c'), []],
  ['views', files('test-views.c'), [export]],
]
