cases += [
  ['record', files('test-record.c'), []],
  ['watch', files('test-watch.c'), [events]],
  ['confine', files('test-confine.c', '../../backend/recorder/confine.c'), [dependency('libseccomp')]],
]
