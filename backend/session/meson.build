views_bytes = custom_target(
  input: 'views.sql', output: 'views.sql.inc', capture: true,
  command: [files('../../build-aux/embed'), '@INPUT@'])

session_uses = [model, system, dependency('sqlite3', version: '>= 3.38')]
session_sources = files(
  'batch.c',
  'blocks.c',
  'columns.c',
  'copy.c',
  'database.c',
  'facts.c',
  'folder.c',
  'inserter.c',
  'loader.c',
  'row-buffer.c',
  'scan.c',
  'schema.c',
  'small-tables.c',
  'stack-runs.c',
  'stack-set.c',
  'store.c',
  'symbols.c',
  'tables.c',
  'writer.c',
)
session = declare_dependency(
  link_with: static_library('session', session_sources, views_bytes, dependencies: session_uses),
  dependencies: session_uses)
