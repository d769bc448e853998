model_uses = [declare_dependency(include_directories: includes), glib, cc.find_library('m')]
model_sources = files(
  'base.c',
  'bulk.c',
  'cgroups.c',
  'cpus.c',
  'data.c',
  'event.c',
  'fields.c',
  'generic-events.c',
  'heap.c',
  'int-map.c',
  'output.c',
  'profile.c',
  'text.c',
  'watch.c',
)
model = declare_dependency(
  link_with: static_library('model', model_sources, dependencies: model_uses),
  dependencies: model_uses)
