analysis_uses = [filter]
analysis_sources = files(
  'activity.c',
  'bands.c',
  'changes.c',
  'functions.c',
  'heat-axes.c',
  'heatmap.c',
  'hits.c',
  'levels.c',
  'lines.c',
  'match.c',
  'memory.c',
  'objects.c',
  'samples.c',
  'selection.c',
  'sharing.c',
  'suggest.c',
  'summary.c',
  'table.c',
  'timeline.c',
  'tree-query.c',
  'tree.c',
  'views.c',
)
analysis = declare_dependency(
  link_with: static_library('analysis', analysis_sources, dependencies: analysis_uses),
  dependencies: analysis_uses)
