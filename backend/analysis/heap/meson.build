analysis_sources += files(
  'live-bytes.c',
  'measure.c',
  'moment.c',
  'peak.c',
  'sites.c',
)
