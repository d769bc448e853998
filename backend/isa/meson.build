isa_uses = [model, cc.find_library('Zydis'),
  dependency('capstone', version: ['>= 4.0', '< 6'], include_type: 'system')]
isa_sources = files(
  'aarch64/aarch64.c',
  'aarch64/access.c',
  'aarch64/arithmetic.c',
  'aarch64/atomics.c',
  'aarch64/control.c',
  'aarch64/disassemble.c',
  'aarch64/moves.c',
  'aarch64/translate.c',
  'address-equations.c',
  'exits.c',
  'flow.c',
  'instruction.c',
  'isa.c',
  'path.c',
  'trail.c',
  'translator.c',
  'x86/assembly.c',
  'x86/decode.c',
  'x86/moves.c',
  'x86/translate.c',
  'x86/x86.c',
)
isa = declare_dependency(
  link_with: static_library('isa', isa_sources, dependencies: isa_uses),
  dependencies: isa_uses)
