analysis_sources += files(
  'hits.c',
  'timeline.c',
)
