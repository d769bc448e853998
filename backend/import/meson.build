importer_uses = [pprof, records, session, system, dependency('libzstd'), dependency('zlib')]
importer_sources = files(
  'common/input.c',
  'common/sums.c',
  'folded/folded.c',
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
  'pprof/message.c',
  'pprof/reader.c',
)
importer = declare_dependency(
  link_with: static_library('import', importer_sources, dependencies: importer_uses),
  dependencies: importer_uses)
