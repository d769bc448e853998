scene = files('scene.c')
cases += [
  ['code-findings', files('test-code-findings.c', 'ask.c') + scene, []],
  ['data-findings', files('test-data-findings.c', 'ask.c') + scene, []],
]
if has_simulator
  cases += [['simulated-findings', files('test-simulated-findings.c', 'ask.c'), []]]
endif
