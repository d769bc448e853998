system_uses = [base]
system_sources = files(
  'caches.c',
  'cgroups.c',
  'cpus.c',
  'linux.c',
  'maps.c',
  'memory.c',
  'processes.c',
)
system = declare_dependency(
  link_with: static_library('system', system_sources, dependencies: system_uses),
  dependencies: system_uses)
