symbols_uses = [model, dependency('libelf'), dependency('libdw'), cc.find_library('iberty')]
symbols_sources = files(
  'arch.c',
  'binary.c',
  'cfi.c',
  'expression.c',
  'kernel.c',
  'lines.c',
  'sites.c',
  'symtab.c',
  'unwind.c',
)
symbols = declare_dependency(
  link_with: static_library('symbols', symbols_sources, dependencies: symbols_uses),
  dependencies: symbols_uses)
