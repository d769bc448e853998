helper_uses = [protocol, dependency('polkit-gobject-1')]
gate_sources = files(
  'gate.c',
  'language.c',
)
helper_sources = gate_sources + files(
  'broker.c',
  'main.c',
  'service.c',
  'spawn.c',
)
