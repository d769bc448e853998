#include "session/scan.h"

#include <sys/stat.h>

/* Rows arrive through an SQL aggregate, which is twice as fast as stepping a query. */
static void
on_row(sqlite3_context *context, int n_columns, sqlite3_value **row)
{
  FwScan *scan = sqlite3_user_data(context);
  guint32 id = ++scan->id;

  if (id > scan->last || (scan->has_ids && fw_row_number(row[0]) != id) ||
      !scan->read_row(scan, id, row) || scan->text_bytes > scan->file_bytes) {
    g_autofree char *message = g_strdup_printf(_("row %u is not valid"), id);

    sqlite3_result_error(context, message, -1);
  }
}

static void
on_last_row(sqlite3_context *context)
{
}

static guint64
size_of(const char *path, const char *suffix)
{
  g_autofree char *name = g_strconcat(path, suffix, NULL);
  struct stat info;

  return stat(name, &info) == 0 ? info.st_size : 0;
}

gboolean
fw_scan_open(FwScan *scan, GError **error)
{
  if (!(scan->db = fw_schema_open(scan->path, error)))
    return FALSE;
  scan->file_bytes =
      size_of(scan->path, "") + size_of(sqlite3_db_filename(scan->db, "main"), "-wal");
  sqlite3_create_function(scan->db, "fw_load", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, scan, NULL,
                          on_row, on_last_row);
  return TRUE;
}

void
fw_scan_clear(FwScan *scan)
{
  sqlite3_close_v2(scan->db);
}

gboolean
fw_scan_fail(const FwScan *scan, const char *table, const char *reason, GError **error)
{
  return fw_fail(
      error, FW_ERROR_FORMAT,
      _("“%s” is damaged (table %s: %s). Copy it again from its source, or make a new recording."),
      scan->path, table, reason);
}

static int
is_computed(gpointer unused, int n_columns, char **values, char **names)
{
  return g_strcmp0(values[n_columns - 1], "0") != 0;
}

/* Counting the rows would follow a damaged file's pages round and round. */
gboolean
fw_scan_measure(FwScan *scan, const char *table, guint least_bytes, guint32 *length, GError **error)
{
  g_autofree char *columns = g_strdup_printf("PRAGMA table_xinfo(%s)", table);
  g_autofree char *sql = g_strdup_printf("SELECT max(_rowid_) FROM %s NOT INDEXED", table);
  g_autoptr(sqlite3_stmt) query = NULL;
  guint64 last;

  if (sqlite3_exec(scan->db, columns, is_computed, NULL, NULL) == SQLITE_ABORT)
    return fw_scan_fail(scan, table, _("it has a computed column"), error);
  if (sqlite3_prepare_v2(scan->db, sql, -1, &query, NULL) != SQLITE_OK ||
      sqlite3_step(query) != SQLITE_ROW)
    return fw_scan_fail(scan, table, sqlite3_errmsg(scan->db), error);
  last = sqlite3_column_int64(query, 0);
  if (last > scan->file_bytes / least_bytes || last >= G_MAXINT32)
    return fw_scan_fail(scan, table, _("it has too many rows"), error);
  *length = last + 1;
  return TRUE;
}

gboolean
fw_scan_rows(FwScan *scan, const char *table, const char *columns, guint32 first, guint32 last,
             FwRowFunc read_row, GError **error)
{
  g_autofree char *sql =
      g_strdup_printf("SELECT fw_load(%s) FROM %s NOT INDEXED WHERE _rowid_ BETWEEN %u AND %u",
                      columns, table, first, last);

  scan->read_row = read_row;
  scan->has_ids = g_str_has_prefix(columns, "id,");
  scan->first = first;
  scan->last = last;
  scan->id = first - 1;
  if (sqlite3_exec(scan->db, sql, NULL, NULL, NULL) != SQLITE_OK)
    return fw_scan_fail(scan, table, sqlite3_errmsg(scan->db), error);
  return !scan->has_ids || scan->id == last ||
         fw_scan_fail(scan, table, _("rows are missing"), error);
}
