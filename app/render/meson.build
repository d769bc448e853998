render_uses = [analysis, dependency('pangocairo')]
render_sources = files(
  'chart-lane.c',
  'chart-layout.c',
  'chart-picture.c',
  'chart.c',
  'flame-colours.c',
  'flame-text.c',
  'flame.c',
  'heatmap-colours.c',
  'heatmap-legend.c',
  'heatmap.c',
  'jump-arrows.c',
  'layout-map.c',
  'layout.c',
  'level-bar.c',
  'listing.c',
  'paint.c',
  'raster.c',
  'strip.c',
  'time-scale.c',
  'timeline.c',
  'wait-colours.c',
)
render = declare_dependency(
  link_with: static_library('render', render_sources, dependencies: render_uses),
  dependencies: render_uses)
