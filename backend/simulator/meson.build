# A Valgrind tool is a static program at a fixed address, without the C library.
platform = valgrind.get_variable('platform')
valgrind_libraries = valgrind.get_variable('libdir') / 'valgrind'
replaced_functions = [
  # debug-info.c
  'vgPlain_getenv',
  'vgPlain_di_notify_mmap',
  'vgModuleLocal_read_debuginfo_dwarf3',
  'vgModuleLocal_read_callframe_info_dwarf3',
  # exec.c
  'vgPlain_pre_exec_check',
  # startup.c
  'vgPlain_mkstemp',
  'vgPlain_split_up_argv',
  'vgPlain_unlink',
]

simulator_link_args = [
  '-static', '-no-pie', '-nodefaultlibs', '-nostartfiles', '-Wl,--undefined=_start',
  '-Wl,-Ttext-segment=' + valgrind.get_variable('valt_load_address'),
]
foreach function : replaced_functions
  simulator_link_args += '-Wl,--wrap=' + function
endforeach
simulator_link_args += [
  valgrind_libraries / 'libcoregrind-' + platform + '.a',
  valgrind_libraries / 'libvex-' + platform + '.a',
  '-lgcc',
  valgrind_libraries / 'libgcc-sup-' + platform + '.a',
]

simulator_sources = files(
  'accesses.c',
  'allocator-functions.c',
  'allocator.c',
  'blocks.c',
  'cache.c',
  'channel.c',
  'countdown.c',
  'debug-info.c',
  'exec.c',
  'fast-path.c',
  'hierarchy.c',
  'identity.c',
  'instrument.c',
  'machine-x86-64.c',
  'main.c',
  'mappings.c',
  'prefetcher.c',
  'random.c',
  'restart.c',
  'sampler.c',
  'startup.c',
  'tasks.c',
)
simulator = executable('flamewatch-' + platform, simulator_sources,
  include_directories: includes,
  dependencies: valgrind.partial_dependency(compile_args: true).as_system(),
  c_args: [
    '-DVGA_amd64=1', '-DVGO_linux=1', '-DVGP_amd64_linux=1', '-U_FORTIFY_SOURCE',
    '-fno-pie', '-fno-stack-protector', '-fno-builtin', '-fno-strict-aliasing', '-fno-sanitize=all',
  ],
  link_args: simulator_link_args + '-fno-sanitize=all',
  override_options: ['optimization=2', 'b_pie=false', 'b_sanitize=none', 'b_lto=false'],
  install: true, install_dir: libexecdir / 'flamewatch-simulator')
