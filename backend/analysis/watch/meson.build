analysis_sources += files(
  'blame.c',
  'history.c',
  'hit-list.c',
  'hit-text.c',
  'hits.c',
  'spans.c',
  'timeline.c',
  'watchpoints.c',
)
