analysis_sources += files(
  'choice.c',
  'disassembly.c',
  'instructions.c',
  'source-file.c',
)
