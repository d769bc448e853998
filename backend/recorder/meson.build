recorder_uses = [protocol, capture, records, session, dependency('libseccomp')]
recorder_sources = files(
  'attach.c',
  'confine.c',
  'describe.c',
  'filter-sink.c',
  'live-files.c',
  'main.c',
  'reader.c',
  'recording.c',
  'resources.c',
)
