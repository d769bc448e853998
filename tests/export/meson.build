cases += [
  ['export', files('test-export.c'), []],
  ['views', files('test-views.c'), [export]],
]
