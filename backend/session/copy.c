#include "session/session.h"

#include "base/output.h"
#include "session/schema.h"

static gboolean
copy_pages(sqlite3 *source, const FwOutput *output, GError **error)
{
  g_autoptr(sqlite3) copy = NULL;
  sqlite3_backup *backup = NULL;
  int status = fw_sqlite_open(output->temporary, SQLITE_OPEN_READWRITE, &copy);

  if (status == SQLITE_OK)
    backup = sqlite3_backup_init(copy, "main", source, "main");
  if (backup)
    status = sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  /* The copy of an interrupted recording inherits its write-ahead mode. */
  if (status != SQLITE_DONE ||
      sqlite3_exec(copy, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL) != SQLITE_OK)
    return fw_fail_to_write(copy, output->path, error);
  return TRUE;
}

gboolean
fw_session_copy(const char *source, const char *destination, GError **error)
{
  g_autoptr(sqlite3) db = fw_schema_open(source, error);
  g_autoptr(FwOutput) output =
      db ? fw_output_new(destination, FW_OUTPUT_SESSION | FW_OUTPUT_REPLACE, error) : NULL;

  return output && copy_pages(db, output, error) && fw_output_commit(output, error);
}
