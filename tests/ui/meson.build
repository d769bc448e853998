if get_option('gui')
  cases += [
    ['builder', files('test-builder.c') + desktop, [ui]],
    ['filtering', files('test-filtering.c', 'drive.c', 'input.c') + desktop, [ui]],
    ['record-dialog', files('test-record-dialog.c', 'drive.c', 'input.c') + desktop, [ui]],
    ['access', files('test-access.c', 'drive.c') + desktop, [ui]],
    ['chart-page', files('test-chart-page.c', 'drive.c', 'input.c') + desktop, [ui]],
    ['code-page', files('test-code-page.c', 'drive.c', 'input.c') + desktop, [ui]],
    ['findings-page', files('test-findings-page.c', 'drive.c', 'input.c') + scene + desktop, [ui]],
    ['flame', files('test-flame.c', 'drive.c', 'input.c') + desktop, [ui]],
    ['frame', files('test-frame.c', 'drive.c', 'input.c') + desktop, [ui]],
    ['heap-page', files('test-heap-page.c', 'drive.c', 'input.c') + desktop, [ui]],
    ['opening', files('test-opening.c', 'drive.c') + desktop, [ui]],
    ['runs', files('test-runs.c', 'drive.c', 'input.c') + desktop, [ui]],
    ['tables', files('test-tables.c', 'drive.c', 'input.c') + desktop, [ui]],
    ['time-axis', files('test-time-axis.c', 'drive.c', 'input.c') + desktop, [ui]],
    ['waits-page', files('test-waits-page.c', 'drive.c', 'input.c') + desktop, [ui]],
    ['watch-page', files('test-watch-page.c', 'drive.c', 'input.c') + desktop, [ui]],
    ['window', files('test-window.c') + desktop, []],
  ]
  if has_simulator
    cases += [
      ['simulating-window', files('test-simulate.c', 'drive.c') + desktop, [ui]],
      ['layout-page', files('test-layout-page.c', 'drive.c') + desktop, [ui]],
    ]
  endif
endif
