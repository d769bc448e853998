filter_uses = [model, system]
filter_sources = files(
  'compare.c',
  'filter.c',
  'gap.c',
  'labels.c',
  'lexer.c',
  'marked-error.c',
  'number.c',
  'parser.c',
  'pick.c',
  'print.c',
  'program.c',
  'rows.c',
)
filter = declare_dependency(
  link_with: static_library('filter', filter_sources, dependencies: filter_uses),
  dependencies: filter_uses)
