capture_uses = [events, filter, libbpf]
capture_sources = files(
  'allocations/allocations.c',
  'arguments/arguments.c',
  'capture.c',
  'family/family.c',
  'perf/duplicates.c',
  'perf/ring.c',
  'perf/rings.c',
  'perf/source.c',
  'perf/trial.c',
  'probe/loader.c',
  'sampler/sampler.c',
  'waits/calls.c',
  'waits/iterator.c',
  'waits/translate.c',
  'waits/waits.c',
  'watch/stepping.c',
  'watch/watch.c',
)
capture = declare_dependency(
  link_with: static_library('capture', capture_sources, skeletons, dependencies: capture_uses),
  dependencies: capture_uses)
