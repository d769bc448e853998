# Built as distributions build: optimised, and without frame pointers.
as_shipped = ['optimization=2', 'debug=true', 'b_sanitize=none']
threads = dependency('threads')
workloads = []
foreach name : ['split', 'pages', 'maze', 'refault']
  workloads += executable(name, name + '.c',
    c_args: '-fomit-frame-pointer', dependencies: threads, override_options: as_shipped)
  workloads += executable(name + '-fp', name + '.c',
    c_args: '-fno-omit-frame-pointer', dependencies: threads, override_options: as_shipped)
endforeach
