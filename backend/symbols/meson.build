symbols_uses = [
  model, dependency('libelf'), dependency('libdw'),
  dependency('liblzma'), cc.find_library('iberty'), cc.find_library('Zydis'),
]
symbols_sources = files(
  'arch.c',
  'binary.c',
  'cfi.c',
  'debug-file.c',
  'elf-file.c',
  'expression.c',
  'flow.c',
  'go-table.c',
  'inlines.c',
  'instruction.c',
  'kernel.c',
  'lines.c',
  'objects.c',
  'plt.c',
  'recipe.c',
  'sites.c',
  'symtab.c',
  'translate.c',
  'types.c',
  'unwind.c',
  'variables.c',
)
symbols = declare_dependency(
  link_with: static_library('symbols', symbols_sources, dependencies: symbols_uses),
  dependencies: symbols_uses)
