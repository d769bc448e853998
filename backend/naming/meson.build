naming_uses = [symbols, session]
naming_sources = files(
  'data.c',
  'rename.c',
)
naming = declare_dependency(
  link_with: static_library('naming', naming_sources, dependencies: naming_uses),
  dependencies: naming_uses)
