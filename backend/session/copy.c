#include "session/session.h"

#include "base/output.h"
#include "session/schema.h"

/* Saving adds what a file lacks, and that must not hide the loss of something required. */
static gboolean
check_tables(sqlite3 *db, const char *path, GError **error)
{
  for (const FwSqlTable *const *table = fw_sql_tables; *table; table++) {
    g_autofree char *columns = fw_schema_select_list(db, path, *table, error);

    if (!columns)
      return FALSE;
  }
  return TRUE;
}

static gboolean
copy_pages(sqlite3 *source, sqlite3 *copy)
{
  sqlite3_backup *backup = sqlite3_backup_init(copy, "main", source, "main");
  int status;

  if (!backup)
    return FALSE;
  status = sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  return status == SQLITE_DONE;
}

static gboolean
write_copy(sqlite3 *source, const FwOutput *output, GError **error)
{
  g_autoptr(sqlite3) copy = NULL;

  if (fw_database_open(output->temporary, SQLITE_OPEN_READWRITE, &copy) != SQLITE_OK ||
      !copy_pages(source, copy))
    return fw_fail_to_write(copy, output->path, error);
  fw_database_distrust(copy);
  /* The copy of an interrupted recording inherits its write-ahead mode. */
  if (!fw_database_execute(copy, "PRAGMA journal_mode = DELETE"))
    return fw_fail_to_write(copy, output->path, error);
  return fw_schema_update(copy, output->path, error);
}

gboolean
fw_session_copy(const char *source, const char *destination, GError **error)
{
  g_autoptr(sqlite3) db = fw_database_open_session(source, error);
  g_autoptr(FwOutput) output = NULL;

  if (!db || !check_tables(db, source, error))
    return FALSE;
  output = fw_output_new(destination, FW_OUTPUT_SESSION | FW_OUTPUT_REPLACE, error);
  if (!output || !write_copy(db, output, error))
    return FALSE;
  return fw_output_commit(output, error);
}
