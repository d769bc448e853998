subdir('render')
subdir('export')
subdir('cli')
