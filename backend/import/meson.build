importer_uses = [records, session, system, dependency('libzstd')]
importer_sources = files(
  'import.c',
  'perf/container.c',
  'perf/deferred.c',
  'perf/finder.c',
  'perf/header.c',
  'perf/importer.c',
  'perf/off-cpu.c',
  'perf/order.c',
  'perf/outcome.c',
  'perf/stream.c',
  'perf/tracing.c',
  'perf/waits.c',
)
importer = declare_dependency(
  link_with: static_library('import', importer_sources, dependencies: importer_uses),
  dependencies: importer_uses)
