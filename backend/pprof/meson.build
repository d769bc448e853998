pprof_messages = custom_target(
  input: 'pprof.proto', output: ['pprof.pb-c.c', 'pprof.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'])

pprof_uses = [dependency('libprotobuf-c')]
pprof = declare_dependency(
  link_with: static_library('pprof', pprof_messages, dependencies: pprof_uses),
  sources: pprof_messages[1],
  dependencies: pprof_uses)
