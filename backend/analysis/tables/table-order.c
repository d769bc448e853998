#include "analysis/tables/table-order.h"

/* Making a row's cells is slow, so each row is made once, and its key is what gets sorted. */
typedef struct {
  guint32 row;
  gboolean is_set;
  union {
    const char *text;
    guint64 number;
    double real;
  };
} SortKey;

static SortKey
make_key(const FwTable *table, FwCellType type, guint row, const FwCell *cell)
{
  SortKey key = {.row = row, .is_set = cell->is_set};

  if (type == FW_CELL_LEVELS) {
    key.real = cell->real;
    return key;
  }
  if (fw_cell_type_is_text(type)) {
    key.text = cell->text;
    return key;
  }
  switch (type) {
  case FW_CELL_SHARE:
    key.real = (double)cell->number / (double)MAX(cell->whole, 1);
    break;
  case FW_CELL_VALUE:
    key.real = fw_value_to_real((cell->event ? cell->event : table->selection->event)->watch.type,
                                cell->number);
    break;
  case FW_CELL_REAL:
  case FW_CELL_CHANGE:
  case FW_CELL_POINTS:
    key.real = cell->real;
    break;
  default:
    key.number = cell->number;
    break;
  }
  return key;
}

static int
compare_values(FwCellType type, const SortKey *a, const SortKey *b)
{
  if (type == FW_CELL_LEVELS)
    return FW_COMPARE(a->real, b->real);
  if (fw_cell_type_is_text(type))
    return g_ascii_strcasecmp(a->text, b->text);
  switch (type) {
  case FW_CELL_SHARE:
  case FW_CELL_VALUE:
  case FW_CELL_REAL:
  case FW_CELL_CHANGE:
  case FW_CELL_POINTS:
    return FW_COMPARE(a->real, b->real);
  case FW_CELL_ID:
    return FW_COMPARE((gint64)a->number, (gint64)b->number);
  default:
    return FW_COMPARE(a->number, b->number);
  }
}

typedef struct {
  FwCellType type;
  gboolean descending;
} SortOrder;

static int
compare_keys(gconstpointer left, gconstpointer right, gpointer data)
{
  const SortKey *a = left, *b = right;
  const SortOrder *order = data;

  /* Empty cells come last in either direction. */
  if (!a->is_set || !b->is_set)
    return FW_COMPARE(b->is_set, a->is_set);
  if (order->descending)
    return compare_values(order->type, b, a);
  return compare_values(order->type, a, b);
}

/* Takes @sorted, in which the rows of a tree are ordered as if it were a list. Returns them with
 * each row before its descendants again, so that only siblings keep that order.
 *
 * A row and its descendants fill a run of places, whose length does not depend on the order. Going
 * through @sorted, each row gets the next free part of its parent's run, as an offset from the
 * parent. A pass from the top then adds the offsets up. */
static guint32 *
regroup_tree(const FwTable *table, guint32 *sorted)
{
  typedef struct {
    guint32 parent;
    guint32 length; /* of its run */
    guint32 used;   /* how much of that its children have been given */
    guint32 place;
  } Run;
  const guint32 root = table->n_rows;
  g_autofree Run *runs = g_new0(Run, root + 1);
  g_autoptr(GArray) ancestors = g_array_new(FALSE, FALSE, sizeof(guint32));

  for (guint32 row = 0; row < root; row++) {
    guint32 depth = table->kind->get_branch(table, row).depth;

    runs[row].parent = depth > 0 ? g_array_index(ancestors, guint32, depth - 1) : root;
    g_array_set_size(ancestors, depth);
    g_array_append_val(ancestors, row);
  }
  for (guint32 row = root; row-- > 0;) {
    runs[row].length++;
    runs[runs[row].parent].length += runs[row].length;
  }
  for (guint32 i = 0; i < root; i++) {
    Run *run = &runs[sorted[i]];

    run->place = runs[run->parent].used;
    runs[run->parent].used += run->length;
  }
  for (guint32 row = 0; row < root; row++) {
    Run *run = &runs[row];

    if (run->parent != root)
      run->place += runs[run->parent].place + 1;
    sorted[run->place] = row;
  }
  return sorted;
}

guint32 *
fw_table_order(const FwTable *table, guint column, gboolean descending)
{
  SortOrder order = {.type = table->kind->columns[column].type, .descending = descending};
  /* With one item more, the arrays of an empty table are not NULL. */
  g_autofree SortKey *keys = g_new(SortKey, table->n_rows + 1);
  guint32 *rows = g_new0(guint32, table->n_rows + 1);

  for (guint row = 0; row < table->n_rows; row++) {
    FwCell cells[FW_MAX_COLUMNS];

    table->kind->get_row(table, row, cells);
    keys[row] = make_key(table, order.type, row, &cells[column]);
  }
  g_qsort_with_data(keys, (int)table->n_rows, sizeof *keys, compare_keys, &order);
  for (guint i = 0; i < table->n_rows; i++)
    rows[i] = keys[i].row;
  return table->kind->get_branch ? regroup_tree(table, rows) : rows;
}

gboolean
fw_column_starts_descending(const FwColumn *column)
{
  switch (column->type) {
  case FW_CELL_LEVELS:
    return TRUE;
  case FW_CELL_ID:
  case FW_CELL_ADDRESS:
  case FW_CELL_TIME:
    return FALSE;
  default:
    return !fw_cell_type_is_text(column->type);
  }
}

static gboolean
is_headed(const FwColumn *column, const char *name)
{
  if (!column->title)
    return FALSE;
  return g_ascii_strcasecmp(column->title, name) == 0 ||
         g_ascii_strcasecmp(_(column->title), name) == 0;
}

/* Two columns may have the same heading, so only those that people see are asked. */
static int
find_heading(const FwTable *table, const char *name)
{
  FwShownColumns shown = fw_table_shown_columns(table);

  for (guint i = 0; i < shown.n_columns; i++) {
    const FwColumn *column = &table->kind->columns[shown.indexes[i]];

    if (is_headed(column, name) || g_ascii_strcasecmp(fw_table_title(table, column), name) == 0)
      return (int)shown.indexes[i];
  }
  return -1;
}

guint32 *
fw_table_sort(const FwTable *table, FwSort sort, GError **error)
{
  const FwColumn *columns = table->kind->columns;
  int column = fw_table_find_column(table->kind, sort.column);
  g_autoptr(GString) keys = NULL;

  if (column < 0)
    column = find_heading(table, sort.column);
  if (column >= 0)
    return fw_table_order(table, column,
                          fw_column_starts_descending(&columns[column]) != sort.is_reversed);

  keys = g_string_new(columns[0].key);
  for (guint i = 1; columns[i].key; i++)
    g_string_append_printf(keys, ", %s", columns[i].key);
  return fw_fail_null(error, FW_ERROR_INVALID,
                      _("This table has no column “%s”. Sort by a heading, or by one of: %s."),
                      sort.column, keys->str);
}
