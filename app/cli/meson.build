cli_uses = [client, importer, export]
cli_sources = files(
  'doctor.c',
  'events.c',
  'import.c',
  'main.c',
  'options.c',
  'record.c',
  'report.c',
)
