#include "analysis/calls/functions.h"
#include "analysis/calls/tree.h"

typedef struct {
  const FwSymbol *symbol;

  FwWeight self, total;
  gboolean was_called, was_inlined;
} Row;

static const Row *
row_of(const FwTable *table, guint row)
{
  return &g_array_index(table->rows, Row, row);
}

static void
put_weight(const FwTable *table, FwWeight weight, FwCell *cells)
{
  cells[0] = FW_SHARE(weight.cost, table->selection->cost);
  cells[1] = FW_NUMBER(weight.cost);
  cells[2] = FW_NUMBER(weight.samples);
}

static void
put_names(const FwTable *table, const Row *row, FwCell *cells)
{
  cells[0] = fw_text_cell(row->symbol->name);
  cells[1] = fw_text_cell(row->symbol->dso ? row->symbol->dso->name : NULL);
  cells[2] = fw_text_cell(table->selection->event->unit);
}

#define NAME_COLUMNS                                                                               \
  {"symbol", N_("Function"), FW_CELL_FUNCTION}, {"dso", N_("Binary"), FW_CELL_TEXT},               \
  {                                                                                                \
    "unit", NULL, FW_CELL_TEXT                                                                     \
  }

static const FwColumn function_columns[] = {
    {"self_percent", N_("Self %"), FW_CELL_SHARE},
    {"self_cost", N_("Self"), FW_CELL_COST},
    {"self_samples", N_("Samples"), FW_CELL_COUNT},
    {"total_percent", N_("Total %"), FW_CELL_SHARE},
    {"total_cost", N_("Total"), FW_CELL_COST},
    {"total_samples", NULL, FW_CELL_COUNT},
    NAME_COLUMNS,
    {"inlined", N_("Inlined"), FW_CELL_TEXT, FW_BIT(LINE)},
    {NULL},
};

static void
get_function(const FwTable *table, guint row, FwCell *cells)
{
  put_weight(table, row_of(table, row)->self, cells);
  put_weight(table, row_of(table, row)->total, cells + 3);
  put_names(table, row_of(table, row), cells + 6);
  cells[9] = fw_text_cell(!row_of(table, row)->was_inlined ? NULL
                          : row_of(table, row)->was_called ? "partly"
                                                           : "always");
}

static char *
function_clause(const FwTable *table, guint row)
{
  return fw_filter_clause("stack", FW_OP_EQ, row_of(table, row)->symbol->name);
}

static const FwColumn neighbour_columns[] = {
    {"percent", N_("Share"), FW_CELL_SHARE},
    {"cost", N_("Cost"), FW_CELL_COST},
    {"samples", NULL, FW_CELL_COUNT},
    NAME_COLUMNS,
    {NULL},
};

static void
get_neighbour(const FwTable *table, guint row, FwCell *cells)
{
  put_weight(table, row_of(table, row)->total, cells);
  put_names(table, row_of(table, row), cells + 3);
}

static int
compare_rows(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  if (a->self.cost != b->self.cost)
    return FW_COMPARE(b->self.cost, a->self.cost);
  if (a->total.cost != b->total.cost)
    return FW_COMPARE(b->total.cost, a->total.cost);
  return strcmp(a->symbol->name, b->symbol->name);
}

/* It takes @rows, and leaves out those without samples. */
static FwTable *
finish(const FwTableKind *kind, FwSelection *selection, GArray *rows)
{
  guint kept = 0;

  for (guint i = 0; i < rows->len; i++) {
    Row row = g_array_index(rows, Row, i);

    if (row.self.samples + row.total.samples > 0 && !fw_symbol_is_truncation(row.symbol))
      g_array_index(rows, Row, kept++) = row;
  }
  g_array_set_size(rows, kept);
  g_array_sort(rows, compare_rows);
  return fw_table_new(kind, selection, rows);
}

static GArray *
row_for_each_symbol(const FwProfile *profile)
{
  GArray *rows = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Row)), profile->n_symbols);

  for (guint32 id = 1; id < profile->n_symbols; id++)
    g_array_index(rows, Row, id).symbol = &profile->symbols[id];
  for (guint32 id = 1; id < profile->n_frames; id++) {
    Row *row = &g_array_index(rows, Row, profile->frames[id].symbol->id);

    *(profile->frames[id].is_inlined ? &row->was_inlined : &row->was_called) = TRUE;
  }
  return rows;
}

FwTable *
fw_functions_table(FwSelection *selection)
{
  static const FwTableKind kind = {function_columns, get_function, function_clause};
  g_autoptr(FwTree) tree = fw_tree_new_plain(selection);
  g_autofree FwNameWeight *weights = fw_tree_weigh_names(tree);
  GArray *rows = row_for_each_symbol(selection->profile);

  for (guint32 id = 1; id < rows->len; id++) {
    g_array_index(rows, Row, id).self = weights[id].self;
    g_array_index(rows, Row, id).total = weights[id].total;
  }
  return finish(&kind, selection, rows);
}

FwTable *
fw_neighbours_table(FwSelection *selection, const FwSymbol *symbol, gboolean callees)
{
  static const FwTableKind kind = {neighbour_columns, get_neighbour, function_clause};
  g_autoptr(FwTree) tree = fw_tree_new_plain(selection);
  const FwNode *nodes = tree->nodes;
  GArray *rows = row_for_each_symbol(selection->profile);
  /* A sample counts once for each neighbour, so subtrees inside its last one do not. */
  g_autofree guint32 *counted_until = g_new0(guint32, rows->len);

  for (guint32 node = 1; node < nodes[0].end; node++) {
    guint32 inner = nodes[node].name, outer = nodes[nodes[node].parent].name,
            other = callees ? inner : outer;

    if ((callees ? outer : inner) == symbol->id && other < rows->len &&
        node >= counted_until[other]) {
      counted_until[other] = nodes[node].end;
      fw_weight_add(&g_array_index(rows, Row, other).total, fw_tree_total(tree, node));
    }
  }
  return finish(&kind, selection, rows);
}

const FwSymbol *
fw_functions_symbol(const FwTable *table, guint row)
{
  return row_of(table, row)->symbol;
}

void
fw_functions_weights(const FwTable *table, guint row, FwWeight *self, FwWeight *total)
{
  *self = row_of(table, row)->self;
  *total = row_of(table, row)->total;
}
