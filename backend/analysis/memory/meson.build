analysis_sources += files(
  'bands.c',
  'heat-axes.c',
  'heatmap.c',
  'levels.c',
  'memory.c',
  'objects.c',
  'sharing.c',
)
