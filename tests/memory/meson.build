cases += [
  ['heatmap', files('test-heatmap.c'), [analysis]],
  ['memory', files('test-memory.c'), []],
  ['memory-costs', files('test-memory-costs.c'), [analysis]],
  ['simulated-views', files('test-simulated-views.c'), [render]],
  ['sparse-samples', files('test-sparse-samples.c'), [analysis]],
  # The viewport needs no GTK, so it is also tested in a build without the window.
  ['viewport', files('test-viewport.c', '../../app/ui/time-axis/viewport.c'), []],
]
if has_simulator
  cases += [['objects', files('test-objects.c'), []]]
endif
if has_simulator
  cases += [['layout', files('test-layout.c'), []]]
endif
