cases += [
  ['code', files('test-code.c'), [analysis]],
]
