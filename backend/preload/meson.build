# The library runs inside the user's program, before the C library is initialised. It must need
# nothing from that but a few weak symbols, whatever the options of the build are.
preload_sources = files(
  'entry-points.c',
  'followed.c',
  'frame-rules.c',
  'lanes.c',
  'loaded.c',
  'real.c',
  'report.c',
  'sampling.c',
  'start.c',
  'unwind.c',
)
preload_options = {
  'include_directories': includes,
  'c_args': [
    '-U_FORTIFY_SOURCE', '-ffreestanding', '-fno-stack-protector', '-fno-sanitize=all',
    '-fasynchronous-unwind-tables',
  ] + cc.get_supported_arguments('-mno-outline-atomics'),
  # With separate code, the library's table of symbols is in pages that it may write.
  'link_args': ['-Wl,-z,initfirst,-z,nodelete,-z,separate-code', '-fno-sanitize=all'],
  'gnu_symbol_visibility': 'hidden',
  'override_options': ['optimization=2', 'b_sanitize=none', 'b_lto=false', 'b_coverage=false'],
}
