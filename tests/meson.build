subdir('workloads')

support = declare_dependency(
  compile_args: [
    '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
  ],
  dependencies: session)
support = declare_dependency(
  link_with: static_library('support', 'support/support.c', 'support/script.c', 'import/forge.c',
    'support/heap-session.c', 'support/relay-session.c', 'support/server-session.c', dependencies: support),
  dependencies: support)

# Each folder adds its test programs to this: a name, its sources, and the rooms that it links.
cases = []
desktop = files('ui/desktop.c')
foreach folder : ['system', 'filter', 'events', 'session', 'analysis', 'memory', 'records', 'export', 'import',
                  'probes', 'preload', 'recorder', 'simulation', 'symbols', 'code', 'helper', 'findings', 'ui', 'install']
  subdir(folder)
endforeach

# These need threads that really run at the same time, or a recorder that keeps up with them.
alone = ['memory', 'record', 'watch']
# This one builds everything a second time.
slow = ['install']
executables = {}
foreach case : cases
  executables += {case[0]: executable('test-' + case[0], case[1], dependencies: [support, case[2]])}
  test(case[0], executables[case[0]],
    protocol: 'tap', depends: [programs, workloads, runtime_data], is_parallel: case[0] not in alone,
    suite: case[0] in slow ? 'slow' : [], timeout: 400)
endforeach

build_root = meson.project_build_root()
long = {'protocol': 'tap', 'depends': [programs, workloads], 'timeout': 7200}
load_probes = executable('load-probes', 'guest/load-probes.c', skeletons, dependencies: [filter, libbpf])
test('guest', files('guest/run.sh'), args: [build_root, load_probes], suite: 'slow', is_parallel: false, kwargs: long)
test('aarch64', files('guest/aarch64/run.sh'), args: build_root, suite: 'slow', is_parallel: false, kwargs: long)
test('package', files('build/package.sh'), args: build_root, suite: 'slow', is_parallel: false, kwargs: long)
if host_machine.cpu_family() == 'x86_64'
  latched = executable('latched', 'guest/latched.c', include_directories: includes,
    c_args: '-fomit-frame-pointer', override_options: as_shipped)
  test('hardware', files('guest/hardware.sh'), args: [build_root, latched], suite: 'slow', is_parallel: false, kwargs: long)
endif
foreach name : ['address', 'thread', 'current-gtk']
  test(name, files('build/variant.sh'), args: [build_root, name], suite: 'slow', is_parallel: false, kwargs: long)
endforeach
if get_option('gui')
  test('hundred-kills', executables['faults'], args: ['-p', '/faults/kills'], env: {'FLAMEWATCH_KILLS': '100'},
    suite: 'slow', is_parallel: false, kwargs: long)
endif
fuzzed = {
  'parsers': [events, filter],
  'importer': [importer],
  'folded': [importer],
  'pprof': [importer],
  'loader': [views, session],
  'request': [protocol],
  'receiver': [simulation],
  'lanes': [capture, records],
  'jit': [records],
}
foreach name, uses : fuzzed
  # The importers have one entrance, and differ in their first inputs.
  harness = 'fuzz' / (name in ['folded', 'pprof'] ? 'importer' : name) + '.c'
  test('fuzz-' + name, files('fuzz/run.sh'), args: [build_root, name], suite: 'slow', is_parallel: false, kwargs: long)
  if get_option('fuzz')
    executable('fuzz-' + name, harness, dependencies: uses, link_args: '-fsanitize=fuzzer')
  else
    static_library('fuzz-' + name, harness, dependencies: uses)
  endif
endforeach
if has_simulator
  test('long-simulation', files('simulation/long.sh'), args: build_root, suite: 'slow', is_parallel: false, kwargs: long)
  test('stalled-simulation', files('simulation/stalled.sh'), args: build_root, suite: 'slow', kwargs: long)
  benchmark('simulate', files('bench/simulate.sh'), args: build_root, kwargs: long)
endif
executable('bench-ready', 'bench/ready.c', dependencies: protocol)
executable('bench-match', 'bench/match.c', dependencies: [analysis, session])
executable('bench-passes', 'bench/passes.c', dependencies: [analysis, session])
executable('bench-repeat', 'bench/repeat.c', dependencies: session)
executable('bench-chart', 'bench/chart.c', dependencies: [render, support])
executable('bench-heatmap', 'bench/heatmap.c', dependencies: [analysis, support])
if get_option('gui')
  executable('bench-window', 'bench/window.c', 'ui/drive.c', dependencies: ui)
  foreach name : ['record', 'waits', 'heap', 'open', 'large', 'gate', 'growth', 'endurance', 'watch', 'memory', 'chart', 'split-struct']
    benchmark(name, files('bench' / name + '.sh'), args: build_root, kwargs: long)
  endforeach
endif
