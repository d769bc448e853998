#include "session/scan.h"

static gboolean
accept_row(FwScan *scan, sqlite3_value **row)
{
  if (scan->id > scan->last)
    return FALSE;
  if (scan->table->has_ids && fw_row_number(row[0]) != scan->id)
    return FALSE;
  return scan->read_row(scan, row) && scan->text_bytes <= scan->file_bytes;
}

/* Rows arrive through an SQL aggregate, which is twice as fast as stepping a query. */
static void
on_row(sqlite3_context *context, int n_columns, sqlite3_value **row)
{
  FwScan *scan = sqlite3_user_data(context);

  scan->id++;
  if (!accept_row(scan, row)) {
    g_autofree char *message = g_strdup_printf(_("row %u is not valid"), scan->id);

    sqlite3_result_error(context, message, -1);
  }
}

/* SQLite requires a final function, but this aggregate has no result. */
static void
on_last_row(sqlite3_context *context)
{
}

static guint64
file_size(const char *path)
{
  struct stat info;

  return stat(path, &info) == 0 ? info.st_size : 0;
}

gboolean
fw_scan_open(FwScan *scan, GError **error)
{
  g_autofree char *log = NULL;

  /* If this fails, so does opening, which says why. */
  stat(scan->path, &scan->file);
  scan->db = fw_database_open_session(scan->path, error);
  if (!scan->db)
    return FALSE;
  log = g_strconcat(sqlite3_db_filename(scan->db, "main"), "-wal", NULL);
  scan->file_bytes = file_size(scan->path) + file_size(log);
  sqlite3_create_function(scan->db, "fw_load", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, scan, NULL,
                          on_row, on_last_row);
  return TRUE;
}

gboolean
fw_scan_open_again(FwScan *scan, const FwScan *first)
{
  struct stat now;

  if (!fw_scan_open(scan, NULL) || stat(scan->path, &now) != 0)
    return FALSE;
  return now.st_dev == first->file.st_dev && now.st_ino == first->file.st_ino;
}

void
fw_scan_clear(FwScan *scan)
{
  sqlite3_close_v2(scan->db);
}

void
fw_scan_table_clear(FwScanTable *table)
{
  g_free(table->select_list);
}

gboolean
fw_scan_measure(FwScan *scan, const FwSqlTable *table, guint least_bytes, FwScanTable *found,
                GError **error)
{
  /* The highest id stands in for the number of rows. Counting them would never end in a damaged
   * file whose pages form a circle. */
  g_autofree char *sql = g_strdup_printf("SELECT max(_rowid_) FROM %s NOT INDEXED", table->name);
  gint64 highest_id = 0;

  found->table = table;
  found->select_list = fw_schema_select_list(scan->db, scan->path, table, error);
  if (!found->select_list)
    return FALSE;
  if (*found->select_list && !fw_database_query_number(scan->db, sql, &highest_id))
    return fw_fail_damaged(scan->path, table->name, sqlite3_errmsg(scan->db), error);
  if ((guint64)highest_id > scan->file_bytes / least_bytes || highest_id >= G_MAXINT32)
    return fw_fail_damaged(scan->path, table->name, _("it has too many rows"), error);
  found->length = highest_id + 1;
  return TRUE;
}

gboolean
fw_scan_rows(FwScan *scan, const FwScanTable *table, guint32 first, guint32 last,
             FwRowFunc read_row, gpointer data, GError **error)
{
  const char *name = table->table->name;
  g_autofree char *sql = NULL;

  if (*table->select_list == '\0')
    return TRUE;
  scan->table = table->table;
  scan->read_row = read_row;
  scan->data = data;
  scan->first = first;
  scan->last = last;
  scan->id = first - 1;
  sql = g_strdup_printf("SELECT fw_load(%s) FROM %s NOT INDEXED WHERE _rowid_ BETWEEN %u AND %u",
                        table->select_list, name, first, last);
  if (!fw_database_execute(scan->db, sql))
    return fw_fail_damaged(scan->path, name, sqlite3_errmsg(scan->db), error);
  if (scan->table->has_ids && scan->id != last)
    return fw_fail_damaged(scan->path, name, _("rows are missing"), error);
  return TRUE;
}

static const char *
read_text(FwScan *scan, sqlite3_value *value)
{
  const char *bytes = (const char *)sqlite3_value_text(value);
  g_autofree char *valid = NULL;

  if (!bytes)
    return NULL;
  scan->text_bytes += sqlite3_value_bytes(value);
  valid = g_utf8_make_valid(bytes, -1);
  return g_string_chunk_insert_const(scan->profile->strings, valid);
}

static GBytes *
read_blob(FwScan *scan, sqlite3_value *value)
{
  gconstpointer bytes = sqlite3_value_blob(value);

  if (!bytes)
    return NULL;
  scan->text_bytes += sqlite3_value_bytes(value);
  return g_bytes_new(bytes, sqlite3_value_bytes(value));
}

static gboolean
unpack_value(FwScan *scan, const FwSqlColumn *column, sqlite3_value *value, gpointer member)
{
  switch (column->type) {
  case FW_SQL_TEXT:
    *(const char **)member = read_text(scan, value);
    return *(const char **)member || !(column->flags & (FW_SQL_NOT_NULL | FW_SQL_KEY));
  case FW_SQL_BLOB:
    *(GBytes **)member = read_blob(scan, value);
    return *(GBytes **)member || !(column->flags & FW_SQL_NOT_NULL);
  case FW_SQL_REAL:
    *(double *)member = sqlite3_value_double(value);
    return TRUE;
  case FW_SQL_BOOLEAN:
    *(gboolean *)member = fw_row_number(value) != 0;
    return TRUE;
  case FW_SQL_OPTIONAL:
    if (sqlite3_value_type(value) == SQLITE_NULL)
      *(gint64 *)member = -1;
    else
      *(gint64 *)member = MAX(sqlite3_value_int64(value), -1);
    return TRUE;
  default:
    if (column->size == sizeof(guint64)) {
      *(guint64 *)member = fw_row_number(value);
      return TRUE;
    }
    *(guint32 *)member = fw_row_number(value);
    return fw_row_number(value) <= G_MAXUINT32;
  }
}

gboolean
fw_scan_unpack(FwScan *scan, sqlite3_value **row, gpointer record)
{
  const FwSqlColumn *columns = scan->table->columns;

  for (guint i = 0; columns[i].name; i++)
    if (!unpack_value(scan, &columns[i], row[i], (char *)record + columns[i].offset))
      return FALSE;
  return TRUE;
}
