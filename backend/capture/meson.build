capture_uses = [events, filter, libbpf]
capture_sources = files(
  'allocations.c',
  'capture.c',
  'probe.c',
  'ring.c',
  'rings.c',
  'sampler.c',
  'source.c',
)
capture = declare_dependency(
  link_with: static_library('capture', capture_sources, skeletons, dependencies: capture_uses),
  dependencies: capture_uses)
