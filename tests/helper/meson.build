observed_newlocale = declare_dependency(link_args: '-Wl,--wrap=newlocale')
cases += [
  ['protocol', files('test-protocol.c'), [protocol]],
  ['broker', files('test-broker.c'), [protocol]],
  ['gate', files('test-gate.c', 'bus.c') + gate_sources, helper_uses + observed_newlocale],
  ['helper', files('test-helper.c', 'bus.c'), helper_uses],
]
if get_option('gui')
  cases += [
    ['faults', files('test-faults.c', 'bus.c') + desktop, helper_uses],
    ['sandbox', files('test-sandbox.c', 'bus.c') + desktop, helper_uses],
  ]
endif
