attach_sources = files('test-attach.c', '../../backend/recorder/attach.c', '../../backend/recorder/resources.c')
attach_wrappers = declare_dependency(link_args: [
  '-Wl,--wrap=fw_capture_sample', '-Wl,--wrap=fw_capture_attach_probes', '-Wl,--wrap=fw_thread_ids',
  '-Wl,--wrap=setrlimit64'])

cases += [
  ['record', files('test-record.c'), []],
  ['job', files('test-job.c'), []],
  ['saving', files('test-saving.c'), []],
  ['habits', files('test-habits.c'), []],
  ['record-waits', files('test-record-waits.c'), [capture]],
  ['executions', files('test-executions.c'), []],
  ['watch', files('test-watch.c'), [events]],
  ['watch-pointers', files('test-watch-pointers.c'), []],
  ['watch-names', files('test-watch-names.c'), []],
  ['rings', files('test-rings.c'), [capture]],
  ['record-queue', files('test-record-queue.c', '../../backend/recorder/record-queue.c'), [capture, dependency('libzstd')]],
  ['attach', attach_sources, [protocol, capture, attach_wrappers]],
  ['confine', files('test-confine.c', '../../backend/recorder/confine.c'), [protocol, dependency('libseccomp')]],
]
