simulation_uses = [live]
simulation_sources = files(
  'geometry.c',
  'receiver.c',
  'simulation.c',
  'thinning.c',
  'valgrind-log.c',
  'valgrind.c',
)
simulation = declare_dependency(
  link_with: static_library('simulation', simulation_sources, dependencies: simulation_uses),
  dependencies: simulation_uses)
