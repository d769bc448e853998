analysis_sources += files(
  'choice.c',
  'disassembly.c',
  'instructions.c',
  'jumps.c',
  'listing-table.c',
  'listing-text.c',
  'listing.c',
  'mark.c',
  'source-file.c',
)
