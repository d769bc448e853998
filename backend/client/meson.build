client_uses = [protocol, events, filter, symbols, simulation, dependency('libdebuginfod')]
client_sources = files(
  'allocator.c',
  'command.c',
  'connect.c',
  'destination.c',
  'download.c',
  'entry-points.c',
  'image.c',
  'launch.c',
  'load.c',
  'outcome.c',
  'place.c',
  'plan.c',
  'preload.c',
  'preloadable.c',
  'record.c',
  'remote.c',
  'simulate.c',
  'steered-watch.c',
  'steering.c',
  'tracer.c',
  'watch-functions.c',
  'watch-names.c',
  'watch.c',
)
client = declare_dependency(
  link_with: static_library('client', client_sources, dependencies: client_uses),
  dependencies: client_uses)
