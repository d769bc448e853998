analysis_sources += files(
  'baseline.c',
  'binaries.c',
  'changes.c',
  'functions.c',
  'lines.c',
  'outline.c',
  'stack-groups.c',
  'tree-clauses.c',
  'tree-query.c',
  'tree-table.c',
  'tree.c',
)
