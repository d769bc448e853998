# Built as distributions build: optimised, and without frame pointers.
as_shipped = ['optimization=2', 'debug=true', 'b_sanitize=none']
threads = dependency('threads')
workloads = []
foreach name : ['split', 'pages', 'maze', 'refault', 'steady']
  workloads += executable(name, name + '.c',
    c_args: '-fomit-frame-pointer', dependencies: threads, override_options: as_shipped)
  workloads += executable(name + '-fp', name + '.c',
    c_args: '-fno-omit-frame-pointer', dependencies: threads, override_options: as_shipped)
endforeach

fixed = {'pie': false, 'dependencies': threads, 'override_options': as_shipped + 'b_pie=false'}
watched = files('watched.c', 'watched-twin.c')
library = shared_library('watched', 'watched-library.c', override_options: as_shipped)
workloads += [
  executable('watched', watched, link_with: library, dependencies: threads, override_options: as_shipped),
  executable('watched-fixed', watched, link_with: library, link_args: '-no-pie', kwargs: fixed),
  executable('watched-static', watched, 'watched-library.c', link_args: '-static', kwargs: fixed),
  executable('race', 'race.c', dependencies: threads, override_options: as_shipped),
  executable('race-fixed', 'race.c', link_args: '-no-pie', kwargs: fixed),
]
foreach name : ['phases', 'neighbours', 'places', 'scenes', 'caches', 'layouts', 'footprints', 'dozing', 'crowd']
  workloads += executable(name, name + '.c', dependencies: threads, override_options: as_shipped)
endforeach
workloads += [
  executable('probed', 'probed.c', dependencies: threads, override_options: as_shipped),
  executable('probed-static', 'probed.c', link_args: '-static', kwargs: fixed),
]
foreach name : ['waiter', 'allocating', 'ledger', 'simulated-heap', 'unruly', 'pointers', 'wanderer']
  workloads += executable(name, name + '.c',
    c_args: '-fno-optimize-sibling-calls', dependencies: threads, override_options: as_shipped)
endforeach
foreach name : ['scenes-plugin', 'crowd-library']
  workloads += shared_module(name, name + '.c', override_options: as_shipped)
endforeach
workloads += import('fs').copyfile('on-every-core')
