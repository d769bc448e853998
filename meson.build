project('flamewatch', 'c',
  version: '0.1.0',
  license: 'GPL-2.0-or-later',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu17', 'buildtype=debugoptimized', 'warning_level=2', 'b_pie=true'],
)

app_id = 'org.flamewatch.Flamewatch'
cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

# Callbacks have the parameters that their library gives them.
add_project_arguments(
  '-D_GNU_SOURCE', '-DG_LOG_DOMAIN="flamewatch"', '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wold-style-definition', '-Wshadow',
  '-Wformat-security', '-Wno-unused-parameter',
  '-fstack-protector-strong',
  language: 'c')
add_project_link_arguments('-Wl,-z,relro,-z,now', language: 'c')

prefix = get_option('prefix')
bindir = prefix / get_option('bindir')
libexecdir = prefix / get_option('libexecdir')
datadir = prefix / get_option('datadir')

valgrind = dependency('valgrind', version: '>= 3.19', required: get_option('simulator').require(
  host_machine.cpu_family() == 'x86_64', error_message: 'The simulator is written for x86-64'))
has_simulator = valgrind.found()
# Debian's `valgrind` is a script that changes the program's environment, and this is what it runs.
valgrind_launcher = find_program('valgrind.bin', 'valgrind', required: has_simulator)

config = configuration_data()
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
config.set_quoted('FW_APP_ID', app_id)
config.set_quoted('FW_VERSION', meson.project_version())
config.set_quoted('FW_LOCALEDIR', prefix / get_option('localedir'))
config.set_quoted('FW_SCHEMADIR', datadir / 'glib-2.0/schemas')
config.set_quoted('FW_LIBEXEC_FROM_BIN',
  run_command('realpath', '-ms', '--relative-to', bindir, libexecdir, check: true).stdout().strip())
config.set_quoted('FW_VALGRIND', has_simulator ? valgrind_launcher.full_path() : 'valgrind')
configure_file(output: 'config.h', configuration: config)

includes = include_directories('.', 'backend', 'app')

if get_option('helper')
  subdir('bpf')
endif
subdir('backend')
subdir('app')

# The programs find each other side by side, so they are all made here, in one build folder.
programs = [executable('flamewatch-cli', cli_sources, dependencies: cli_uses, install: true)]
programs += executable('flamewatch-known', known_source, c_args: '-fomit-frame-pointer', kwargs: demo_options,
  install: true, install_dir: libexecdir)
programs += simulator
programs += shared_module('flamewatch-heap', preload_sources, kwargs: preload_options,
  install: true, install_dir: libexecdir / 'flamewatch-preload')
if get_option('helper')
  programs += executable('flamewatch-helper', helper_sources, interface[0],
    dependencies: helper_uses, install: true, install_dir: libexecdir)
  programs += executable('flamewatch-recorder', recorder_sources,
    dependencies: recorder_uses, install: true, install_dir: libexecdir)
endif
if get_option('gui')
  programs += executable('flamewatch', ui_main, dependencies: ui, install: true)
  programs += executable('flamewatch-demo', demo_source, kwargs: demo_options)
endif

subdir('po')
subdir('data')
if get_option('tests') and get_option('helper')
  subdir('tests')
endif
alias_target('runnable', programs, runtime_data)
