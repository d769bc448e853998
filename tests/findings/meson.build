scene = files('scene.c')
cases += [
  ['code-findings', files('test-code-findings.c', 'ask.c') + scene, []],
  ['wait-findings', files('test-wait-findings.c', 'ask.c'), []],
  ['heap-findings', files('test-heap-findings.c', 'ask.c'), []],
  ['data-findings', files('test-data-findings.c', 'ask.c') + scene, []],
]
if has_simulator
  cases += [['simulated-findings', files('test-simulated-findings.c', 'ask.c'), []]]
endif
