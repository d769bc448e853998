symbols_uses = [
  model, isa, dependency('libelf'), dependency('libdw'),
  dependency('liblzma'), cc.find_library('iberty'),
]
symbols_sources = files(
  'binary.c',
  'dwarf/dwarf-file.c',
  'dwarf/inlines.c',
  'dwarf/lines.c',
  'dwarf/receivers.c',
  'dwarf/scopes.c',
  'dwarf/type-names.c',
  'dwarf/type-reader.c',
  'dwarf/types.c',
  'dwarf/variables.c',
  'elf/debug-file.c',
  'elf/elf-file.c',
  'elf/files.c',
  'elf/go-table.c',
  'elf/plt.c',
  'elf/symtab.c',
  'elf/truncation.c',
  'kernel.c',
  'objects.c',
  'same-build.c',
  'sites/rule.c',
  'sites/sites.c',
  'unwind/cfi.c',
  'unwind/expression.c',
  'unwind/unwind.c',
)
symbols = declare_dependency(
  link_with: static_library('symbols', symbols_sources, dependencies: symbols_uses),
  dependencies: symbols_uses)
