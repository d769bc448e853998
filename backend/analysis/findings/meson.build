analysis_sources += files(
  'finding.c',
  'search.c',
  'words.c',
)
