# Its names and lines are the point, whatever the rest is built with.
demo_source = files('demo.c')
demo_options = {
  'dependencies': dependency('threads'),
  'override_options': ['optimization=2', 'debug=true', 'b_sanitize=none'],
}

# The installed one finds its source where that is installed.
install_data(demo_source, install_dir: datadir / 'flamewatch')
executable('flamewatch-demo', demo_source, kwargs: demo_options, install: true, install_dir: libexecdir,
  c_args: '-fdebug-prefix-map=@0@=@1@'.format(
    run_command('realpath', '--relative-to', meson.project_build_root(), meson.current_source_dir(), check: true).stdout().strip(),
    datadir / 'flamewatch'))
