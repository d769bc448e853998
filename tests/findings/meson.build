scene = files('scene.c')
cases += [
  ['code-findings', files('test-code-findings.c', 'ask.c') + scene, []],
]
