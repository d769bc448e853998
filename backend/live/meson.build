live_uses = [protocol, records, session]
live_sources = files(
  'filter-sink.c',
  'live-files.c',
  'origin.c',
  'resident.c',
)
live = declare_dependency(
  link_with: static_library('live', live_sources, dependencies: live_uses),
  dependencies: live_uses)
