analysis_sources += files(
  'activity.c',
  'samples.c',
  'table.c',
  'task-groups.c',
  'threads.c',
)
