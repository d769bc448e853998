client_uses = [protocol, events, filter]
client_sources = files(
  'connect.c',
  'destination.c',
  'launch.c',
  'plan.c',
  'record.c',
)
client = declare_dependency(
  link_with: static_library('client', client_sources, dependencies: client_uses),
  dependencies: client_uses)
