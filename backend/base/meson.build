base_uses = [declare_dependency(include_directories: includes), glib, cc.find_library('m')]
base_sources = files(
  'base.c',
  'bulk.c',
  'cancel.c',
  'int-map.c',
  'output.c',
  'signals.c',
  'text.c',
  'time-queue.c',
)
base = declare_dependency(
  link_with: static_library('base', base_sources, dependencies: base_uses),
  dependencies: base_uses)
