cases += [
  ['helper', files('test-helper.c', 'bus.c'), helper_uses],
]
if get_option('gui')
  cases += [
    ['faults', files('test-faults.c', 'bus.c') + desktop, helper_uses],
    ['sandbox', files('test-sandbox.c', 'bus.c') + desktop, helper_uses],
  ]
endif
