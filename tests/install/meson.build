if get_option('gui')
  cases += [
    ['manual', files('test-manual.c'), []],
    ['install', files('test-install.c'), []],
  ]
endif
cases += [
  ['includes', files('test-includes.c'), []],
  ['security-page', files('test-security-page.c'), []],
]
