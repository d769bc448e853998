cases += [['simulation-parts', files('test-parts.c'), [simulation]]]
if has_simulator
  cases += [
    ['cache-model', files('test-model.c'), []],
    ['simulated-command', files('test-command.c'), []],
    ['simulated-heap', files('test-heap.c'), []],
  ]
endif
