analysis_sources += files(
  'cache-misses.c',
  'contended-lines.c',
  'doubtful-stacks.c',
  'finding.c',
  'findings-table.c',
  'findings.c',
  'hot-function.c',
  'rare-writer.c',
  'search.c',
  'spread-fields.c',
  'words.c',
)
