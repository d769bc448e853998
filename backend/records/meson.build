records_uses = [symbols]
records_sources = files(
  'access.c',
  'atlas.c',
  'binaries.c',
  'crew.c',
  'decoder.c',
  'hits.c',
  'jit.c',
  'layout.c',
  'machine.c',
  'space.c',
  'stacks.c',
)
records = declare_dependency(
  link_with: static_library('records', records_sources, dependencies: records_uses),
  dependencies: records_uses)
