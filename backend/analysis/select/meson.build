analysis_sources += files(
  'known-values.c',
  'match.c',
  'selection.c',
  'suggest.c',
  'transforms.c',
  'wait-pieces.c',
)
