cases += [
  ['own-work', files('test-own-work.c'), [records]],
  ['probed-blocks', files('test-probed-blocks.c'), [capture]],
  ['probes', files('test-probes.c'), []],
]
