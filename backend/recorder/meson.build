recorder_uses = [capture, live, dependency('libseccomp'), dependency('libzstd')]
recorder_sources = files(
  'attach.c',
  'confine.c',
  'describe.c',
  'main.c',
  'reader.c',
  'record-queue.c',
  'recording.c',
  'resources.c',
  'switch-waits.c',
  'watch-caveats.c',
  'watches.c',
)
