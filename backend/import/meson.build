importer_uses = [records, session, dependency('libzstd')]
importer_sources = files(
  'container.c',
  'finder.c',
  'header.c',
  'import.c',
  'order.c',
  'rename.c',
  'stream.c',
)
importer = declare_dependency(
  link_with: static_library('import', importer_sources, dependencies: importer_uses),
  dependencies: importer_uses)
