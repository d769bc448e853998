analysis_sources += files(
  'awaited.c',
  'chart-bars.c',
  'chart-slices.c',
  'chart.c',
  'idle.c',
  'lock-text.c',
  'locks.c',
  'wait-sample.c',
  'wait-tables.c',
  'wait-text.c',
  'wall-time.c',
)
