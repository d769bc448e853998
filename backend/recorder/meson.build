recorder_uses = [protocol, capture, records, session, dependency('libseccomp')]
recorder_sources = files(
  'attach.c',
  'confine.c',
  'describe.c',
  'locator.c',
  'main.c',
  'reader.c',
  'recording.c',
  'sieve.c',
)
