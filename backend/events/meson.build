events_uses = [model, system, isa, cc.find_library('pfm')]
events_sources = files(
  'attr.c',
  'catalog.c',
  'generic.c',
  'memory.c',
  'parse.c',
  'pmu.c',
  'terms.c',
  'tracepoints.c',
  'vendor.c',
  'watch.c',
)
events = declare_dependency(
  link_with: static_library('events', events_sources, dependencies: events_uses),
  dependencies: events_uses)
