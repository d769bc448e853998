analysis_sources += files(
  'blocks.c',
  'known-values.c',
  'match.c',
  'nearest-name.c',
  'selection.c',
  'suggest.c',
  'time-use.c',
  'transforms.c',
  'wait-pieces.c',
)
