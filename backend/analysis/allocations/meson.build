analysis_sources += files(
  'distribution.c',
  'holders.c',
  'sites-table.c',
  'spread.c',
)
