cases += [
  ['import', files('test-import.c'), [importer]],
]
