analysis_sources += files(
  'finding.c',
  'findings-table.c',
  'findings.c',
  'hot-function.c',
  'search.c',
  'words.c',
)
