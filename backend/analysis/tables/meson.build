analysis_sources += files(
  'activity.c',
  'captions.c',
  'lane-waits.c',
  'lanes.c',
  'process-tree.c',
  'processes.c',
  'samples.c',
  'table-order.c',
  'table-search.c',
  'table.c',
  'task-groups.c',
  'threads.c',
)
