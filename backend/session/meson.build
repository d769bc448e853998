schema_bytes = custom_target(
  input: 'schema.sql', output: 'schema.sql.inc', capture: true,
  command: [files('../../build-aux/embed'), '@INPUT@'])

session_uses = [model, dependency('sqlite3', version: '>= 3.38')]
session_sources = files(
  'columns.c',
  'copy.c',
  'loader.c',
  'scan.c',
  'schema.c',
  'stack-set.c',
  'store.c',
  'writer.c',
)
session = declare_dependency(
  link_with: static_library('session', session_sources, schema_bytes, dependencies: session_uses),
  dependencies: session_uses)
