views_bytes = custom_target(
  input: 'views.sql', output: 'views.sql.inc', capture: true,
  command: [files('../../build-aux/embed'), '@INPUT@'])

session_uses = [model, dependency('sqlite3', version: '>= 3.38')]
session_sources = files(
  'batch.c',
  'blocks.c',
  'columns.c',
  'copy.c',
  'database.c',
  'folder.c',
  'inserter.c',
  'loader.c',
  'scan.c',
  'schema.c',
  'stack-set.c',
  'store.c',
  'symbols.c',
  'tables.c',
  'writer.c',
)
session = declare_dependency(
  link_with: static_library('session', session_sources, views_bytes, dependencies: session_uses),
  dependencies: session_uses)
