cases += [
  ['session', files('test-session.c'), []],
  ['blocks', files('test-blocks.c'), []],
  ['formats', files('test-formats.c'), []],
]
