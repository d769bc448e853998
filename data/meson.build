# Every path is under the prefix. Only under /usr do the bus, polkit and systemd see these files.
paths = {'libexecdir': libexecdir}

install_data('org.flamewatch.Helper1.conf', install_dir: datadir / 'dbus-1/system.d')
configure_file(
  input: 'org.flamewatch.Helper1.service.in', output: '@BASENAME@', configuration: paths,
  install_dir: datadir / 'dbus-1/system-services')
configure_file(
  input: 'flamewatch-helper.service.in', output: '@BASENAME@', configuration: paths,
  install_dir: prefix / 'lib/systemd/system')
install_data('../backend/protocol/org.flamewatch.Helper1.xml', install_dir: datadir / 'dbus-1/interfaces')
policy = i18n.merge_file(
  input: 'org.flamewatch.policy.in', output: 'org.flamewatch.policy', po_dir: '../po',
  install: true, install_dir: datadir / 'polkit-1/actions')

if get_option('gui')
  desktop_file = i18n.merge_file(
    input: app_id + '.desktop.in', output: app_id + '.desktop', type: 'desktop', po_dir: '../po',
    install: true, install_dir: datadir / 'applications')
  install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
  install_data(app_id + '.mime.xml', rename: app_id + '.xml', install_dir: datadir / 'mime/packages')
endif
