#include "analysis/tables/table.h"

#include "base/text.h"

#include <math.h>

#define STRING_CHUNK_BYTES 1024
#define NS_PER_SECOND 1e9
/* A larger real might not convert to a 64-bit integer. */
#define MAX_CHANGE ((double)G_MAXINT64)

FwTable *
fw_table_new(const FwTableKind *kind, FwSelection *selection, GArray *rows)
{
  FwTable *table = g_atomic_rc_box_new(FwTable);

  *table = (FwTable){
      .kind = kind,
      .selection = fw_selection_ref(selection),
      .n_rows = rows ? rows->len : selection->n_samples,
      .rows = rows,
      .strings = g_string_chunk_new(STRING_CHUNK_BYTES),
  };
  return table;
}

FwTable *
fw_table_ref(FwTable *table)
{
  return g_atomic_rc_box_acquire(table);
}

static void
clear_table(gpointer data)
{
  FwTable *table = data;

  fw_selection_unref(table->selection);
  g_clear_pointer(&table->rows, g_array_unref);
  g_free(table->texts);
  g_free(table->samples);
  g_free(table->details);
  g_string_chunk_free(table->strings);
}

void
fw_table_unref(FwTable *table)
{
  g_atomic_rc_box_release_full(table, clear_table);
}

const char *
fw_table_keep(FwTable *table, char *text)
{
  const char *kept;

  if (!text)
    return NULL;
  kept = g_string_chunk_insert_const(table->strings, text);
  g_free(text);
  return kept;
}

static guint
find_column(const FwTableKind *kind, const char *key)
{
  guint index = 0;

  while (strcmp(kind->columns[index].key, key) != 0) {
    index++;
    g_assert(kind->columns[index].key);
  }
  return index;
}

static guint64
column_bit(guint index)
{
  return G_GUINT64_CONSTANT(1) << index;
}

void
fw_table_hide(FwTable *table, const char *key)
{
  table->hidden |= column_bit(find_column(table->kind, key));
}

void
fw_table_hide_empty_columns(FwTable *table)
{
  guint64 filled = 0;

  /* A table without rows keeps its headings. */
  if (table->n_rows == 0)
    return;
  for (guint row = 0; row < table->n_rows; row++) {
    FwCell cells[FW_MAX_COLUMNS];

    table->kind->get_row(table, row, cells);
    for (guint i = 0; table->kind->columns[i].key; i++)
      if (cells[i].is_set)
        filled |= column_bit(i);
  }
  table->hidden |= ~filled;
}

static void
append_if_shown(FwShownColumns *shown, const FwTable *table, guint index)
{
  const FwColumn *column = &table->kind->columns[index];

  if (!column->title || (table->hidden & column_bit(index)))
    return;
  if (column->needs == 0 || (column->needs & table->selection->profile->fields))
    shown->indexes[shown->n_columns++] = index;
}

FwShownColumns
fw_table_shown_columns(const FwTable *table)
{
  const FwTableKind *kind = table->kind;
  FwShownColumns shown = {0};

  if (kind->shown_keys) {
    for (guint i = 0; kind->shown_keys[i]; i++)
      append_if_shown(&shown, table, find_column(kind, kind->shown_keys[i]));
  } else {
    for (guint i = 0; kind->columns[i].key; i++)
      append_if_shown(&shown, table, i);
  }
  return shown;
}

const char *
fw_table_title(const FwTable *table, const FwColumn *column)
{
  if (column->type == FW_CELL_LEVELS && fw_event_is_simulated(table->selection->event))
    return _("Simulated Levels");
  return _(column->title);
}

/* It frees @text. */
static char *
take_printable(char *text)
{
  char *printable = fw_printable(text);

  g_free(text);
  return printable;
}

static const char *
sign_of(double real)
{
  if (real > 0)
    return "+";
  if (real < 0)
    return "−";
  return "";
}

static char *
format_change(const FwEvent *event, double change)
{
  g_autofree char *cost = fw_event_format_cost(event, (guint64)MIN(fabs(change), MAX_CHANGE));

  return g_strconcat(sign_of(change), cost, NULL);
}

static char *
format_time(const FwProfile *profile, guint64 time_ns)
{
  gint64 since_start = (gint64)(time_ns - profile->start_ns);

  return g_strdup_printf("%.6f s", (double)since_start / NS_PER_SECOND);
}

char *
fw_table_format(const FwTable *table, const FwColumn *column, const FwCell *cell)
{
  const FwEvent *event = table->selection->event;

  if (!cell->is_set)
    return g_strdup("–");
  switch (column->type) {
  case FW_CELL_TEXT:
  case FW_CELL_CODE:
    return take_printable(fw_cell_text(cell));
  case FW_CELL_BYTES:
    return g_strdup(cell->text);
  case FW_CELL_LEVELS:
    return g_strdup(cell->brief);
  case FW_CELL_FUNCTION:
    return take_printable(fw_short_name(cell->text));
  case FW_CELL_PATH:
    return fw_printable(fw_file_name(cell->text));
  case FW_CELL_VALUE:
    return take_printable(fw_value_format(&event->watch, cell->number));
  case FW_CELL_ID:
    return g_strdup_printf("%" G_GINT64_FORMAT, (gint64)cell->number);
  case FW_CELL_COUNT:
    return fw_format_count(cell->number);
  case FW_CELL_ADDRESS:
    return g_strdup_printf("0x%" G_GINT64_MODIFIER "x", cell->number);
  case FW_CELL_TIME:
    return format_time(table->selection->profile, cell->number);
  case FW_CELL_COST:
    return fw_event_format_cost(cell->event ? cell->event : event, cell->number);
  case FW_CELL_SHARE:
    return fw_format_share(cell->number, cell->whole);
  case FW_CELL_CHANGE:
    return format_change(event, cell->real);
  case FW_CELL_POINTS:
    return g_strdup_printf("%s%.1f", sign_of(cell->real), fabs(cell->real));
  case FW_CELL_REAL:
  default:
    return fw_format_quantity(cell->real, NULL);
  }
}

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
    key.real = -cell->real;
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
    key.real = fw_value_to_real(table->selection->event->watch.type, cell->number);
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

guint32 *
fw_table_order(const FwTable *table, guint column, gboolean descending)
{
  SortOrder order = {.type = table->kind->columns[column].type, .descending = descending};
  /* With one item more, the arrays of an empty table are not NULL. */
  g_autofree SortKey *keys = g_new(SortKey, table->n_rows + 1);
  guint32 *rows = g_new(guint32, table->n_rows + 1);

  for (guint row = 0; row < table->n_rows; row++) {
    FwCell cells[FW_MAX_COLUMNS];

    table->kind->get_row(table, row, cells);
    keys[row] = make_key(table, order.type, row, &cells[column]);
  }
  g_qsort_with_data(keys, (int)table->n_rows, sizeof *keys, compare_keys, &order);
  for (guint i = 0; i < table->n_rows; i++)
    rows[i] = keys[i].row;
  return rows;
}
