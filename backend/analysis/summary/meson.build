analysis_sources += files(
  'coverage.c',
  'events-table.c',
  'summary.c',
  'warnings.c',
)
