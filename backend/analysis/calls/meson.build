analysis_sources += files(
  'changes.c',
  'functions.c',
  'lines.c',
  'outline.c',
  'stack-groups.c',
  'tree-query.c',
  'tree.c',
)
