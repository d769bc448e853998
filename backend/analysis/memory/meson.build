analysis_sources += files(
  'access.c',
  'address-axis.c',
  'bands.c',
  'contention.c',
  'heat-axes.c',
  'heatmap-text.c',
  'heatmap.c',
  'levels.c',
  'memory.c',
  'objects.c',
  'sharing.c',
  'tally.c',
)
