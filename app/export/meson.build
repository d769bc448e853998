pprof_messages = custom_target(
  input: 'pprof.proto', output: ['pprof.pb-c.c', 'pprof.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'])

export_uses = [views, dependency('json-glib-1.0'), dependency('libprotobuf-c'), dependency('zlib')]
export_sources = files(
  'export.c',
  'findings.c',
  'folded.c',
  'format.c',
  'picture.c',
  'pprof-heap.c',
  'pprof.c',
  'summary.c',
  'tables.c',
  'text-table.c',
)
export = declare_dependency(
  link_with: static_library('export', export_sources, pprof_messages, dependencies: export_uses),
  dependencies: export_uses)
