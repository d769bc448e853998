analysis_sources += files(
  'contended-lines.c',
  'doubtful-stacks.c',
  'finding.c',
  'findings-table.c',
  'findings.c',
  'hot-function.c',
  'rare-writer.c',
  'search.c',
  'words.c',
)
