subdir('render')
subdir('views')
subdir('export')
subdir('cli')
if get_option('gui')
  subdir('ui')
endif
subdir('demo')
