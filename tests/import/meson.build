cases += [
  ['import', files('test-import.c'), [importer]],
  ['sums', files('test-sums.c'), []],
  ['chains', files('test-chains.c'), [importer]],
  ['switches', files('test-switches.c', 'forge-sched.c'), [importer]],
]
