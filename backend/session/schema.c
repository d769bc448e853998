#include "session/schema.h"

/* The columns of the result of PRAGMA table_xinfo. */
enum { XINFO_NAME = 1, XINFO_HIDDEN = 6 };

static const char views_sql[] = {
#include "session/views.sql.inc"
};

/* A column of the `samples` view. Without an expression, it is the stored field of that name. */
typedef struct {
  const char *name;
  const char *expression;
} ViewColumn;

/* The view starts with these. Every other FW_IN_SQL_VIEW field follows, in the order of its row. To
 * add a computed column, first list those here, so that no released column moves. */
static const ViewColumn leading_columns[] = {
    {.name = "time_ns"},
    {.name = "event", .expression = "event.name"},
    {.name = "pid", .expression = "task.pid"},
    {.name = "tid", .expression = "task.tid"},
    {.name = "comm", .expression = "task.comm"},
    {.name = "cpu"},
    {.name = "period"},
    {.name = "ip"},
    {.name = "symbol", .expression = "symbol.name"},
    {.name = "dso", .expression = "dso.name"},
    {.name = "stack_id", .expression = "sample.stack_id"},
    {.name = "addr"},
    {.name = "addr_source",
     .expression = "CASE WHEN detail.addr IS NOT NULL THEN event.addr_source END"},
    {.name = "data_object",
     .expression = "data.object || data.path || CASE"
                   " WHEN data.stride THEN '[' || ((detail.addr - data.base) / data.stride) || ']'"
                   " WHEN data.base NOT IN (0, detail.addr) THEN '+' || (detail.addr - data.base)"
                   " ELSE '' END || data.rest"},
    {.name = "data_src"},
    {.name = "mem_op", .expression = "data_source.mem_op"},
    {.name = "mem_lvl", .expression = "data_source.mem_lvl"},
    {.name = "weight"},
    {.name = "value"},
    {.name = "value_source",
     .expression =
         "CASE detail.value_source & 3 WHEN 1 THEN 'instruction' WHEN 2 THEN 'memory' END"},
    {.name = "old_value"},
    {.name = "value_uncertain", .expression = "detail.value_source & 4 != 0"},
    {.name = "access_size"},
    {.name = "data_pgsz"},
    {.name = "prefetched"},
    {.name = "duration_ns"},
    {.name = "wait_reason"},
    {.name = "waker_tid"},
    {.name = "waker_stack_id",
     .expression = "iif(detail.freed_ns ISNULL, detail.waker_stack_id, NULL)"},
    {.name = "wait_cut",
     .expression = "CASE detail.wait_cut WHEN 1 THEN 'began_before' WHEN 2 THEN 'unfinished'"
                   " WHEN 3 THEN 'both' END"},
    {.name = "size"},
    {.name = "freed_ns"},
    {.name = "free_stack_id",
     .expression = "iif(detail.freed_ns ISNULL, NULL, detail.waker_stack_id)"},
    {.name = "signature", .expression = "ifnull(symbol.signature, symbol.name)"},
    {0},
};

static gboolean
is_leading(const FwTerm *term)
{
  for (const ViewColumn *column = leading_columns; column->name; column++)
    if (strcmp(column->name, fw_term_public_name(term)) == 0)
      return TRUE;
  return FALSE;
}

static const FwTerm *
find_stored_field(const char *column)
{
  for (const FwTerm *term = fw_terms(); term->name; term++)
    if (g_strcmp0(term->column, column) == 0)
      return term;
  g_error("No field has the column %s.", column);
}

G_STATIC_ASSERT(FW_BASE_SAMPLES == 1024); /* as in views.sql */

static gboolean
has_base(const FwTerm *term)
{
  for (const FwSqlColumn *column = fw_base_table.columns; column->name; column++)
    if (strcmp(column->name, term->column) == 0)
      return TRUE;
  return FALSE;
}

/* SQL has no exclusive or. It is the bits that either has, without those that both have. */
static char *
based_expression(const FwTerm *term)
{
  g_autofree char *base = g_strdup_printf("ifnull(sample_base.%s, 0)", term->column);

  return g_strdup_printf("CAST((sample.%s | %s) - (sample.%s & %s) AS INTEGER)", term->column, base,
                         term->column, base);
}

/* A field that is one of several named values appears as its word. True and false stay 1 and 0,
 * because SQL takes any word for false. */
static char *
field_expression(const FwTerm *term)
{
  const FwSqlTable *table = term->traits & FW_IN_SAMPLE_TABLE ? &fw_sample_table : &fw_detail_table;
  GString *sql;

  g_assert(term->column);
  if (has_base(term))
    return based_expression(term);
  if (term->kind != FW_KIND_LEVEL || fw_term_is_truth(term))
    return g_strdup_printf("%s.%s", table->name, term->column);
  sql = g_string_new(NULL);
  g_string_printf(sql, "CASE %s.%s", table->name, term->column);
  for (const FwNamedValue *value = term->values; value->name; value++)
    if (!value->is_alias)
      g_string_append_printf(sql, " WHEN %u THEN '%s'", value->value, value->name);
  g_string_append(sql, " END");
  return g_string_free(sql, FALSE);
}

static void
append_view_column(GString *list, const ViewColumn *column)
{
  g_autofree char *expression = g_strdup(column->expression);

  if (!expression)
    expression = field_expression(find_stored_field(column->name));
  if (list->len > 0)
    g_string_append(list, ",\n       ");
  g_string_append_printf(list, "%s AS %s", expression, column->name);
}

static void
append_views(GString *sql)
{
  g_autoptr(GString) list = g_string_new(NULL);

  for (const ViewColumn *column = leading_columns; column->name; column++)
    append_view_column(list, column);
  for (const FwTerm *term = fw_terms(); term->name; term++)
    if ((term->traits & FW_IN_SQL_VIEW) && !is_leading(term))
      append_view_column(list, &(ViewColumn){.name = fw_term_public_name(term)});

  g_string_append(sql, "DROP VIEW IF EXISTS samples;"
                       "DROP VIEW IF EXISTS stack_frames;"
                       "DROP VIEW IF EXISTS events;"
                       "DROP VIEW IF EXISTS processes;"
                       "DROP VIEW IF EXISTS resident_sizes;"
                       "DROP VIEW IF EXISTS watch_spans;");
  g_string_append(sql, views_sql);
  g_string_replace(sql, "$COLUMNS", list->str, 1);
}

/* A column of a table, whether it is one of the table's own or that of a slot. */
typedef struct {
  const char *name;
  const char *type; /* in SQL */
  FwSqlFlags flags;
} Column;

static const char *
type_name(FwSqlType type)
{
  switch (type) {
  case FW_SQL_TEXT:
    return "TEXT";
  case FW_SQL_BLOB:
    return "BLOB";
  case FW_SQL_REAL:
    return "REAL";
  default:
    return "INTEGER";
  }
}

/* Returns an array that ends with a NULL name. */
static Column *
list_columns(const FwSqlTable *table)
{
  GArray *columns = g_array_new(TRUE, TRUE, sizeof(Column));
  FwFields slots = table->slots;

  for (const FwSqlColumn *own = table->columns; own->name; own++) {
    Column column = {.name = own->name, .type = type_name(own->type), .flags = own->flags};

    g_array_append_val(columns, column);
  }
  while (slots) {
    const FwTerm *term = fw_term_for_field(fw_take_slot(&slots));
    /* A watched value has no type, or SQLite would turn the real number 2.0 into an integer. */
    Column column = {.name = term->column, .type = term->kind == FW_KIND_VALUE ? "" : "INTEGER"};

    g_array_append_val(columns, column);
  }
  return (Column *)g_array_free(columns, FALSE);
}

/* The names of the columns that @table has in the file, in lower case. There are none if the table
 * is missing. A computed column is refused, because it could take any time to read. */
static GHashTable *
read_column_names(sqlite3 *db, const char *path, const FwSqlTable *table, GError **error)
{
  g_autofree char *sql = g_strdup_printf("PRAGMA table_xinfo(%s)", table->name);
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(sqlite3_stmt) query = NULL;
  int status = sqlite3_prepare_v2(db, sql, -1, &query, NULL);

  if (status == SQLITE_OK)
    status = sqlite3_step(query);
  while (status == SQLITE_ROW) {
    const char *name = (const char *)sqlite3_column_text(query, XINFO_NAME);

    if (sqlite3_column_int(query, XINFO_HIDDEN) != 0) {
      fw_fail_damaged(path, table->name, _("it has a computed column"), error);
      return NULL;
    }
    if (name)
      g_hash_table_add(names, g_ascii_strdown(name, -1));
    status = sqlite3_step(query);
  }
  if (status != SQLITE_DONE) {
    fw_fail_damaged(path, table->name, sqlite3_errmsg(db), error);
    return NULL;
  }
  return g_steal_pointer(&names);
}

/* Reverses the order of the last @n_slots of @columns. */
static void
reverse_slots(Column *columns, guint n_slots)
{
  Column *end = columns;

  while (end->name)
    end++;
  for (guint i = 0; i < n_slots / 2; i++) {
    Column *low = end - n_slots + i;
    Column *high = end - 1 - i;
    Column swapped = *low;

    *low = *high;
    *high = swapped;
  }
}

char *
fw_schema_select_list(sqlite3 *db, const char *path, const FwSqlTable *table, GError **error)
{
  g_autoptr(GHashTable) existing = read_column_names(db, path, table, error);
  g_autofree Column *columns = list_columns(table);
  g_autoptr(GString) list = g_string_new(NULL);

  if (!existing)
    return NULL;
  if (g_hash_table_size(existing) == 0) {
    if (table->is_optional)
      return g_strdup("");
    fw_fail_damaged(path, table->name, _("it is missing"), error);
    return NULL;
  }
  reverse_slots(columns, __builtin_popcountll(table->slots));
  for (const Column *column = columns; column->name; column++) {
    gboolean exists = g_hash_table_contains(existing, column->name);

    if (!exists && (column->flags & FW_SQL_REQUIRED)) {
      g_autofree char *reason = g_strdup_printf(_("its column %s is missing"), column->name);

      fw_fail_damaged(path, table->name, reason, error);
      return NULL;
    }
    if (list->len > 0)
      g_string_append(list, ", ");
    g_string_append(list, exists ? column->name : "NULL");
  }
  return g_strdup(list->str);
}

static void
append_definition(GString *sql, const Column *column)
{
  g_string_append_printf(sql, "%s %s", column->name, column->type);
  if (column->flags & FW_SQL_KEY)
    g_string_append(sql, " PRIMARY KEY");
  if (column->flags & FW_SQL_NOT_NULL)
    g_string_append(sql, " NOT NULL");
}

/* Appends the statements that make @table, or that add the columns which are not @existing. */
static void
append_missing(GString *sql, const FwSqlTable *table, GHashTable *existing)
{
  g_autofree Column *columns = list_columns(table);

  if (g_hash_table_size(existing) == 0) {
    g_string_append_printf(sql, "CREATE TABLE %s (", table->name);
    for (const Column *column = columns; column->name; column++) {
      g_string_append(sql, column == columns ? "\n  " : ",\n  ");
      append_definition(sql, column);
    }
    g_string_append(sql, ");");
    return;
  }
  for (const Column *column = columns; column->name; column++) {
    if (g_hash_table_contains(existing, column->name))
      continue;
    g_string_append_printf(sql, "ALTER TABLE %s ADD COLUMN ", table->name);
    append_definition(sql, column);
    g_string_append(sql, ";");
  }
}

gboolean
fw_schema_update(sqlite3 *db, const char *path, GError **error)
{
  g_autoptr(GString) sql = g_string_new("BEGIN;");

  g_string_append_printf(sql, "PRAGMA application_id = %d; PRAGMA user_version = %d;",
                         FW_APPLICATION_ID, FW_FORMAT_VERSION);
  for (const FwSqlTable *const *table = fw_sql_tables; *table; table++) {
    g_autoptr(GHashTable) existing = read_column_names(db, path, *table, NULL);

    if (!existing)
      return fw_fail_to_write(db, path, error);
    append_missing(sql, *table, existing);
  }
  append_views(sql);
  g_string_append(sql, "COMMIT;");
  if (!fw_database_execute(db, sql->str))
    return fw_fail_to_write(db, path, error);
  return TRUE;
}
