#include "session/folder.h"

#include "session/database.h"

void
fw_session_add_folder(const char *path, const char *folder)
{
  g_autofree char *absolute = g_canonicalize_filename(folder ? folder : ".", NULL);
  g_autoptr(sqlite3) db = NULL;
  g_autoptr(sqlite3_stmt) insert = NULL;

  if (fw_database_open(path, SQLITE_OPEN_READWRITE, &db) != SQLITE_OK)
    return;
  fw_database_distrust(db);
  /* A journal that a crash left behind would keep the session from opening read-only. */
  fw_database_execute(db, "PRAGMA journal_mode = MEMORY");
  if (sqlite3_prepare_v2(db, "INSERT INTO meta (key, value) VALUES ('" FW_META_FOLDER "', ?)", -1,
                         &insert, NULL) != SQLITE_OK)
    return;
  sqlite3_bind_text(insert, 1, absolute, -1, SQLITE_STATIC);
  sqlite3_step(insert);
}
