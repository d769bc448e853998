cases += [
  ['session', files('test-session.c'), []],
  ['blocks', files('test-blocks.c'), []],
  ['packed-column', files('test-packed-column.c'), []],
  ['large', files('test-large.c'), [analysis]],
  ['formats', files('test-formats.c'), []],
]
