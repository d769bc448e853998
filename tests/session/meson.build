cases += [
  ['session', files('test-session.c'), []],
  ['formats', files('test-formats.c'), []],
]
