# Every path is under the prefix. Only under /usr do the bus, polkit and systemd see these files.
paths = {'libexecdir': libexecdir}

install_man('man/flamewatch-cli.1')
install_data('flamewatch-cli.bash', rename: 'flamewatch-cli', install_dir: datadir / 'bash-completion/completions')

if get_option('helper')
  install_man('man/flamewatch-helper.8')
  install_data('org.flamewatch.Helper1.conf', install_dir: datadir / 'dbus-1/system.d')
  configure_file(
    input: 'org.flamewatch.Helper1.service.in', output: '@BASENAME@', configuration: paths,
    install_dir: datadir / 'dbus-1/system-services')
  configure_file(
    input: 'flamewatch-helper.service.in', output: '@BASENAME@', configuration: paths,
    install_dir: prefix / 'lib/systemd/system')
  install_data('../backend/protocol/org.flamewatch.Helper1.xml', install_dir: datadir / 'dbus-1/interfaces')
  runtime_data += i18n.merge_file(
    input: 'org.flamewatch.policy.in', output: 'org.flamewatch.policy', po_dir: '../po',
    install: true, install_dir: datadir / 'polkit-1/actions')
endif

if get_option('gui')
  install_man('man/flamewatch.1')
  i18n.merge_file(
    input: app_id + '.desktop.in', output: app_id + '.desktop', type: 'desktop', po_dir: '../po',
    install: true, install_dir: datadir / 'applications')
  i18n.merge_file(
    input: app_id + '.metainfo.xml.in', output: app_id + '.metainfo.xml', po_dir: '../po',
    install: true, install_dir: datadir / 'metainfo')
  install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
  install_data('icons' / app_id + '-symbolic.svg', install_dir: datadir / 'icons/hicolor/symbolic/apps')
  install_data(app_id + '.mime.xml', rename: app_id + '.xml', install_dir: datadir / 'mime/packages')
  install_data(app_id + '.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')
  runtime_data += gnome.compile_schemas(build_by_default: true, depend_files: app_id + '.gschema.xml')
  gnome.post_install(glib_compile_schemas: true, update_desktop_database: true, update_mime_database: true)
endif
