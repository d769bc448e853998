cases += [
  ['import', files('test-import.c'), [importer]],
  ['switches', files('test-switches.c', 'forge-sched.c'), [importer]],
]
