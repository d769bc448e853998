analysis_sources += files(
  'source-file.c',
)
