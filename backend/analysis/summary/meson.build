analysis_sources += files(
  'coverage.c',
  'events-table.c',
  'heap-totals.c',
  'own-share.c',
  'runtimes.c',
  'summary.c',
  'warnings.c',
)
