analysis_sources += files(
  'choice.c',
  'disassembly.c',
  'instructions.c',
  'jumps.c',
  'listing-table.c',
  'listing-text.c',
  'listing.c',
  'source-file.c',
)
