analysis_sources += files(
  'summary.c',
)
