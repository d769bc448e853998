# These always have debug information, whatever the rest is built with, because the views show the
# demo's names and lines, and doctor checks those of the known workloads.
demo_source = files('demo.c')
known_source = files('known.c')
demo_options = {
  'dependencies': dependency('threads'),
  'override_options': ['optimization=2', 'debug=true', 'b_sanitize=none'],
}

if not get_option('gui')
  subdir_done()
endif

# The source is installed too, and the debug information is made to point at that copy.
demo_source_folder = run_command(
  'realpath', '--relative-to', meson.project_build_root(), meson.current_source_dir(),
  check: true).stdout().strip()
install_data(demo_source, install_dir: datadir / 'flamewatch')
executable('flamewatch-demo', demo_source, kwargs: demo_options, install: true, install_dir: libexecdir,
  c_args: '-fdebug-prefix-map=@0@=@1@'.format(demo_source_folder, datadir / 'flamewatch'))
