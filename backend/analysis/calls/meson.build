analysis_sources += files(
  'baseline.c',
  'changes.c',
  'functions.c',
  'lines.c',
  'outline.c',
  'source-file.c',
  'stack-groups.c',
  'tree-query.c',
  'tree.c',
)
