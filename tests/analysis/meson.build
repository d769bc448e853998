cases += [
  ['analysis', files('test-analysis.c'), [render]],
  ['transforms', files('test-transforms.c'), [render]],
  ['cancel', files('test-cancel.c'), [views]],
  ['chart', files('test-chart.c'), [render]],
  ['costs', files('test-costs.c'), [render]],
  ['heap-sums', files('test-heap-sums.c'), [analysis]],
  ['lanes', files('test-lanes.c'), [render]],
  ['legends', files('test-legends.c'), [render]],
  ['wall-clock', files('test-wall-clock.c'), [render]],
  ['scale', files('test-scale.c'), [analysis]],
]
