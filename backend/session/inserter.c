#include "session/inserter.h"

/* The rows in one INSERT into a large table. Running a statement costs as much as a few rows do. */
#define ROWS_PER_STATEMENT 64

static void
finalize(gpointer statement)
{
  sqlite3_finalize(statement);
}

void
fw_inserter_init(FwInserter *inserter)
{
  *inserter = (FwInserter){
      .by_table = g_hash_table_new_full(NULL, NULL, NULL, finalize),
      .by_sql = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize),
  };
}

void
fw_inserter_clear(FwInserter *inserter)
{
  fw_inserter_drop_statements(inserter);
  g_hash_table_unref(inserter->by_table);
  g_hash_table_unref(inserter->by_sql);
  sqlite3_close_v2(inserter->db);
}

void
fw_inserter_drop_statements(FwInserter *inserter)
{
  g_hash_table_remove_all(inserter->by_table);
  g_hash_table_remove_all(inserter->by_sql);
  g_clear_pointer(&inserter->set_freed, finalize);
}

void
fw_inserter_execute(FwInserter *inserter, const char *sql)
{
  if (!inserter->failed)
    inserter->failed = !fw_database_execute(inserter->db, sql);
}

static sqlite3_stmt *
prepare(FwInserter *inserter, const char *sql)
{
  sqlite3_stmt *statement = NULL;

  inserter->failed = sqlite3_prepare_v2(inserter->db, sql, -1, &statement, NULL) != SQLITE_OK;
  return statement;
}

static void
run(FwInserter *inserter, sqlite3_stmt *statement)
{
  inserter->failed = sqlite3_step(statement) != SQLITE_DONE;
  sqlite3_reset(statement);
}

/* Appends " VALUES (?,?),(?,?)", or the like. */
static void
append_parameters(GString *sql, guint n_rows, guint n_columns)
{
  g_string_append(sql, " VALUES ");
  for (guint row = 0; row < n_rows; row++) {
    g_string_append(sql, row == 0 ? "(?" : ",(?");
    for (guint column = 1; column < n_columns; column++)
      g_string_append(sql, ",?");
    g_string_append_c(sql, ')');
  }
}

/* Appends the list of @columns and of the columns for @slots. Returns how many there are. */
static guint
append_column_names(GString *sql, const FwSqlColumn *columns, FwFields slots)
{
  guint n_columns = 0;

  for (const FwSqlColumn *column = columns; column->name; column++) {
    g_string_append_printf(sql, "%s%s", column == columns ? " (" : ", ", column->name);
    n_columns++;
  }
  while (slots) {
    g_string_append_printf(sql, ", %s", fw_term_for_field(fw_take_slot(&slots))->column);
    n_columns++;
  }
  g_string_append_c(sql, ')');
  return n_columns;
}

/* An update keeps the row's place, where REPLACE would leave a gap among the ids of `meta`. */
static sqlite3_stmt *
prepare_upsert(FwInserter *inserter, const FwSqlTable *table)
{
  g_autoptr(GString) sql = g_string_new(NULL);
  guint n_columns;

  g_string_printf(sql, "INSERT INTO %s", table->name);
  n_columns = append_column_names(sql, table->columns, 0);
  append_parameters(sql, 1, n_columns);
  g_string_append(sql, " ON CONFLICT DO UPDATE SET");
  /* The first column is the key. */
  for (guint i = 1; i < n_columns; i++)
    g_string_append_printf(sql, "%s %s = ?%u", i > 1 ? "," : "", table->columns[i].name, i + 1);
  return prepare(inserter, sql->str);
}

static guint64
unsigned_member(const FwSqlColumn *column, gconstpointer member)
{
  return column->size == sizeof(guint64) ? *(const guint64 *)member : *(const guint32 *)member;
}

static void
bind_bytes(sqlite3_stmt *statement, int parameter, GBytes *bytes)
{
  if (bytes)
    sqlite3_bind_blob64(statement, parameter, g_bytes_get_data(bytes, NULL),
                        g_bytes_get_size(bytes), SQLITE_STATIC);
  else
    sqlite3_bind_null(statement, parameter);
}

static void
bind_member(sqlite3_stmt *statement, int parameter, const FwSqlColumn *column, gconstpointer member)
{
  switch (column->type) {
  case FW_SQL_TEXT:
    sqlite3_bind_text(statement, parameter, *(const char *const *)member, -1, SQLITE_STATIC);
    break;
  case FW_SQL_BLOB:
    bind_bytes(statement, parameter, *(GBytes *const *)member);
    break;
  case FW_SQL_REAL:
    sqlite3_bind_double(statement, parameter, *(const double *)member);
    break;
  case FW_SQL_OPTIONAL:
    fw_bind_optional(statement, parameter, *(const gint64 *)member >= 0, *(const gint64 *)member);
    break;
  case FW_SQL_REFERENCE:
    fw_bind_optional(statement, parameter, unsigned_member(column, member) != 0,
                     unsigned_member(column, member));
    break;
  case FW_SQL_NUMBER:
  case FW_SQL_BOOLEAN:
    sqlite3_bind_int64(statement, parameter, (gint64)unsigned_member(column, member));
    break;
  }
}

void
fw_inserter_put(FwInserter *inserter, const FwSqlTable *table, gconstpointer record)
{
  sqlite3_stmt *statement = g_hash_table_lookup(inserter->by_table, table);

  if (!statement && !inserter->failed) {
    statement = prepare_upsert(inserter, table);
    g_hash_table_insert(inserter->by_table, (gpointer)table, statement);
  }
  if (inserter->failed)
    return;
  for (int i = 0; table->columns[i].name; i++) {
    const FwSqlColumn *column = &table->columns[i];

    bind_member(statement, i + 1, column, (const char *)record + column->offset);
  }
  run(inserter, statement);
}

static sqlite3_stmt *
prepare_many(FwInserter *inserter, const char *head, guint n_rows, guint n_columns)
{
  g_autoptr(GString) sql = g_string_new(head);
  sqlite3_stmt *statement;

  append_parameters(sql, n_rows, n_columns);
  statement = g_hash_table_lookup(inserter->by_sql, sql->str);
  if (!statement) {
    statement = prepare(inserter, sql->str);
    g_hash_table_insert(inserter->by_sql, g_strdup(sql->str), statement);
  }
  return statement;
}

void
fw_inserter_put_many(FwInserter *inserter, const FwSqlTable *table, FwFields slots, guint n_rows,
                     FwBindFunc bind, gpointer data)
{
  g_autoptr(GString) head = g_string_new(NULL);
  guint first_column = table->has_ids ? 1 : 0;
  guint n_columns;
  guint row = 0;

  /* OR FAIL spares SQLite a journal for the statement. A failure ends the transaction anyway. */
  g_string_printf(head, "INSERT OR FAIL INTO %s", table->name);
  n_columns = append_column_names(head, table->columns + first_column, slots);

  /* The first round stores whole groups of rows, and the second stores the rest one by one. */
  while (row < n_rows && !inserter->failed) {
    guint group = n_rows - row >= ROWS_PER_STATEMENT ? ROWS_PER_STATEMENT : 1;
    sqlite3_stmt *statement = prepare_many(inserter, head->str, group, n_columns);

    for (; n_rows - row >= group && !inserter->failed; row += group) {
      for (guint i = 0; i < group; i++)
        bind(statement, (int)(1 + i * n_columns - first_column), row + i, data);
      run(inserter, statement);
    }
  }
}

void
fw_inserter_set_freed(FwInserter *inserter, guint32 sample_id, guint64 time)
{
  if (!inserter->set_freed && !inserter->failed)
    inserter->set_freed =
        prepare(inserter, "UPDATE OR FAIL detail SET freed_ns = ?2 WHERE sample_id = ?1");
  if (inserter->failed)
    return;
  sqlite3_bind_int64(inserter->set_freed, 1, sample_id);
  sqlite3_bind_int64(inserter->set_freed, 2, (gint64)time);
  run(inserter, inserter->set_freed);
}
