cli_uses = [client, importer, naming, export]
cli_sources = files(
  'diff.c',
  'doctor.c',
  'events.c',
  'export.c',
  'import.c',
  'main.c',
  'names.c',
  'options.c',
  'password-agent.c',
  'record-options.c',
  'record.c',
  'report.c',
  'sessions.c',
  'terminal.c',
  'view-options.c',
)
