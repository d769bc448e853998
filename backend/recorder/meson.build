recorder_uses = [protocol, capture, records, session]
recorder_sources = files(
  'attach.c',
  'describe.c',
  'locator.c',
  'main.c',
  'reader.c',
  'recording.c',
  'sieve.c',
)
