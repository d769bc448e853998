records_uses = [symbols, system]
records_sources = files(
  'access.c',
  'binaries.c',
  'data-names.c',
  'decoder.c',
  'executions.c',
  'hits.c',
  'jit.c',
  'layout.c',
  'machine.c',
  'parallel-unwind.c',
  'process.c',
  'shadow.c',
  'skid.c',
  'space.c',
  'stacks.c',
  'switches/absences.c',
  'switches/switches.c',
  'switches/threads.c',
  'switches/wait-stacks.c',
  'tasks.c',
  'tracking.c',
  'wakers.c',
)
records = declare_dependency(
  link_with: static_library('records', records_sources, dependencies: records_uses),
  dependencies: records_uses)
