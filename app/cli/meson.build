cli_uses = [client, importer, naming, export]
cli_sources = files(
  'diff.c',
  'doctor.c',
  'events.c',
  'import.c',
  'main.c',
  'names.c',
  'options.c',
  'record.c',
  'report.c',
  'sessions.c',
)
