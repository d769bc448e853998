helper_uses = [protocol, dependency('polkit-gobject-1')]
helper_sources = files(
  'broker.c',
  'gate.c',
  'main.c',
  'service.c',
  'spawn.c',
)
