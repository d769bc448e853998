#include "session/schema.h"

#include <sys/stat.h>

const char *
fw_schema_sql(void)
{
  static const char sql[] = {
#include "session/schema.sql.inc"
  };

  return sql;
}

const char *
fw_schema_column(guint slot)
{
  static const char *const columns[FW_N_SLOTS] = {
      [FW_FIELD_IP] = "ip",
      [FW_FIELD_ID] = "counter_id",
      [FW_FIELD_CPU] = "cpu",
      [FW_FIELD_TIME] = "time_ns",
      [FW_FIELD_ADDR] = "addr",
      [FW_FIELD_PERIOD] = "period",
      [FW_FIELD_TXN] = "txn",
      [FW_FIELD_PHYS_ADDR] = "phys_addr",
      [FW_FIELD_CODE_PGSZ] = "code_pgsz",
      [FW_FIELD_DATA_PGSZ] = "data_pgsz",
      [FW_FIELD_WEIGHT] = "weight",
      [FW_FIELD_WEIGHT2] = "weight2",
      [FW_FIELD_WEIGHT3] = "weight3",
      [FW_FIELD_DATA_SRC] = "data_src",
      [FW_FIELD_VALUE] = "value",
      [FW_FIELD_OLD_VALUE] = "old_value",
      [FW_FIELD_CHANGED] = "changed",
      [FW_FIELD_VALUE_SOURCE] = "value_source",
      [FW_FIELD_ACCESS_SIZE] = "access_size",
  };

  return columns[slot];
}

int
fw_sqlite_open(const char *path, int flags, sqlite3 **db)
{
  /* SQLite gives relative names such as ":memory:" and "file:x" another meaning. */
  g_autofree char *plain = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);
  int status = sqlite3_open_v2(plain, db, flags | SQLITE_OPEN_NOMUTEX, NULL);

  sqlite3_busy_timeout(*db, 10000);
  return status;
}

gboolean
fw_fail_to_write(sqlite3 *db, const char *path, GError **error)
{
  if (sqlite3_errcode(db) == SQLITE_FULL)
    return fw_fail(error, FW_ERROR_OUTPUT,
                   _("The disk with “%s” is full. Free some space, or write to another disk."),
                   path);
  return fw_fail(error, FW_ERROR_OUTPUT,
                 _("“%s” cannot be written: %s. Choose a file in a folder that you can write to."),
                 path, sqlite3_errmsg(db));
}

static gboolean
query_number(sqlite3 *db, const char *sql, gint64 *number)
{
  g_autoptr(sqlite3_stmt) query = NULL;

  if (sqlite3_prepare_v2(db, sql, -1, &query, NULL) != SQLITE_OK ||
      sqlite3_step(query) != SQLITE_ROW)
    return FALSE;
  *number = sqlite3_column_int64(query, 0);
  return TRUE;
}

sqlite3 *
fw_schema_open(const char *path, GError **error)
{
  g_autoptr(sqlite3) db = NULL;
  gint64 id = 0, version = 0;
  struct stat info;

  if (stat(path, &info) != 0 || access(path, R_OK) != 0)
    return fw_fail_null(error, FW_ERROR_FORMAT,
                        _("“%s” cannot be opened: %s. Check its name and permissions."), path,
                        g_strerror(errno));
  if (S_ISREG(info.st_mode) && fw_sqlite_open(path, SQLITE_OPEN_READONLY, &db) == SQLITE_OK) {
    /* Nothing that the file defines may run: only plain tables are read. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_drop_modules(db, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, 16 << 20);
    sqlite3_exec(db, "PRAGMA cell_size_check = ON; BEGIN", NULL, NULL, NULL);
    if (!(query_number(db, "PRAGMA application_id", &id) &&
          query_number(db, "PRAGMA user_version", &version)) &&
        sqlite3_errcode(db) != SQLITE_NOTADB)
      return fw_fail_null(error, FW_ERROR_FORMAT,
                          _("“%s” cannot be read: %s. If it was copied, copy it again, together "
                            "with any file of that name that ends in “-wal”."),
                          path, sqlite3_errmsg(db));
  }
  if (id != FW_APPLICATION_ID || version < 1)
    return fw_fail_null(error, FW_ERROR_FORMAT,
                        _("“%s” is not a Flamewatch session. Choose a .flamewatch file that "
                          "Flamewatch recorded or imported."),
                        path);
  if (version > FW_FORMAT_VERSION)
    return fw_fail_null(
        error, FW_ERROR_FORMAT,
        _("“%s” was saved by a newer Flamewatch, in format %lld. Update Flamewatch to open it."),
        path, (long long)version);
  return g_steal_pointer(&db);
}
