cases += [
  ['events', files('test-events.c'), [events]],
]
