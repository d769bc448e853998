glib = dependency('glib-2.0', version: '>= 2.74')
gio = dependency('gio-unix-2.0')

subdir('base')
subdir('system')
subdir('model')
subdir('isa')
subdir('filter')
subdir('events')
subdir('symbols')
subdir('records')
subdir('session')
subdir('protocol')
subdir('live')
subdir('simulation')
subdir('preload')
subdir('client')
subdir('analysis')
subdir('import')
subdir('naming')
if get_option('helper')
  subdir('capture')
  subdir('helper')
  subdir('recorder')
endif
simulator = []
if has_simulator
  subdir('simulator')
endif
