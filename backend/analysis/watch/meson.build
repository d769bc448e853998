analysis_sources += files(
  'history.c',
  'hits.c',
  'timeline.c',
)
