isa_uses = [model, cc.find_library('Zydis')]
isa_sources = files(
  'aarch64/aarch64.c',
  'address-equations.c',
  'isa.c',
  'x86/decode.c',
  'x86/flow.c',
  'x86/path.c',
  'x86/trail.c',
  'x86/translate.c',
  'x86/x86.c',
)
isa = declare_dependency(
  link_with: static_library('isa', isa_sources, dependencies: isa_uses),
  dependencies: isa_uses)
