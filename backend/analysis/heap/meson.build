analysis_sources += files(
  'measure.c',
  'peak.c',
  'sites.c',
)
