#include "analysis/tables/table.h"

#include "base/text.h"

#include <math.h>

FwTable *
fw_table_new(const FwTableKind *kind, FwSelection *selection, GArray *rows)
{
  FwTable table = {kind, fw_selection_ref(selection), rows ? rows->len : selection->n_samples, rows,
                   .strings = g_string_chunk_new(1024)};

  return g_atomic_rc_box_dup(sizeof table, &table);
}

FwTable *
fw_table_ref(FwTable *table)
{
  return g_atomic_rc_box_acquire(table);
}

static void
clear(gpointer data)
{
  FwTable *table = data;

  fw_selection_unref(table->selection);
  g_clear_pointer(&table->rows, g_array_unref);
  g_free(table->texts);
  g_free(table->samples);
  g_string_chunk_free(table->strings);
}

void
fw_table_unref(FwTable *table)
{
  g_atomic_rc_box_release_full(table, clear);
}

const char *
fw_table_keep(FwTable *table, char *text)
{
  g_autofree char *taken = text;

  return text ? g_string_chunk_insert_const(table->strings, taken) : NULL;
}

gboolean
fw_table_shows(const FwTable *table, const FwColumn *column)
{
  return column->title && (!column->needs || (column->needs & table->selection->profile->fields));
}

char *
fw_table_format(const FwTable *table, const FwColumn *column, const FwCell *cell)
{
  if (!cell->is_set)
    return g_strdup("–");
  switch (column->type) {
  case FW_CELL_TEXT:
  case FW_CELL_CODE:
  case FW_CELL_FUNCTION: {
    g_autofree char *text =
        column->type == FW_CELL_FUNCTION ? fw_short_name(cell->text) : fw_cell_text(cell);

    return fw_printable(text);
  }
  case FW_CELL_PATH:
    return fw_printable(fw_file_name(cell->text));
  case FW_CELL_VALUE: {
    g_autofree char *value = fw_value_format(&table->selection->event->watch, cell->number);

    return fw_printable(value);
  }
  case FW_CELL_ID:
    return g_strdup_printf("%" G_GINT64_FORMAT, (gint64)cell->number);
  case FW_CELL_COUNT:
    return fw_format_count(cell->number);
  case FW_CELL_ADDRESS:
    return g_strdup_printf("0x%" G_GINT64_MODIFIER "x", cell->number);
  case FW_CELL_TIME:
    return g_strdup_printf(
        "%.6f s", (double)(gint64)(cell->number - table->selection->profile->start_ns) / 1e9);
  case FW_CELL_COST:
    return fw_event_format_cost(cell->event ? cell->event : table->selection->event, cell->number);
  case FW_CELL_SHARE:
    return fw_format_share(cell->number, cell->whole);
  case FW_CELL_CHANGE: {
    g_autofree char *cost =
        fw_event_format_cost(table->selection->event, (guint64)MIN(fabs(cell->real), 0x1p63));

    return g_strconcat(cell->real > 0 ? "+" : cell->real < 0 ? "−" : "", cost, NULL);
  }
  case FW_CELL_POINTS:
    return g_strdup_printf("%s%.1f",
                           cell->real > 0   ? "+"
                           : cell->real < 0 ? "−"
                                            : "",
                           fabs(cell->real));
  default:
    return fw_format_quantity(cell->real, NULL);
  }
}

typedef struct {
  guint32 row;
  gboolean is_set;
  union {
    const char *text;
    guint64 number;
    double real;
  };
} Key;

typedef struct {
  FwCellType type;
  int direction;
} Order;

static int
compare_keys(gconstpointer left, gconstpointer right, gpointer data)
{
  const Key *a = left, *b = right;
  const Order *order = data;

  if (!a->is_set || !b->is_set)
    return b->is_set - a->is_set;
  if (fw_cell_type_is_text(order->type))
    return order->direction * g_ascii_strcasecmp(a->text, b->text);
  if (order->type == FW_CELL_ID)
    return order->direction * FW_COMPARE((gint64)a->number, (gint64)b->number);
  return order->direction * (order->type >= FW_CELL_SHARE ? FW_COMPARE(a->real, b->real)
                                                          : FW_COMPARE(a->number, b->number));
}

guint32 *
fw_table_order(const FwTable *table, guint column, gboolean descending)
{
  Order order = {table->kind->columns[column].type, descending ? -1 : 1};
  g_autofree Key *keys = g_new(Key, table->n_rows + 1);
  guint32 *rows = g_new(guint32, table->n_rows + 1);

  for (guint row = 0; row < table->n_rows; row++) {
    FwCell cells[FW_MAX_COLUMNS], *cell = &cells[column];

    table->kind->get_row(table, row, cells);
    keys[row] = (Key){row, cell->is_set, .number = cell->number};
    if (fw_cell_type_is_text(order.type))
      keys[row].text = cell->text;
    else if (order.type == FW_CELL_VALUE)
      keys[row].real = fw_value_to_real(table->selection->event->watch.type, cell->number);
    else if (order.type >= FW_CELL_SHARE)
      keys[row].real = order.type != FW_CELL_SHARE
                           ? cell->real
                           : (double)cell->number / (double)MAX(cell->whole, 1);
  }
  g_qsort_with_data(keys, (int)table->n_rows, sizeof *keys, compare_keys, &order);
  for (guint i = 0; i < table->n_rows; i++)
    rows[i] = keys[i].row;
  return rows;
}
