#include "analysis/calls/binaries.h"

#include "analysis/calls/tree.h"

typedef struct {
  const FwDso *dso; /* NULL for the row of unknown code */
  FwWeight self, total;
  gboolean has_namesake; /* another row has the same name, with another path */
} Row;

static const FwColumn columns[] = {
    {.key = "self_percent", .title = N_("Self %"), .type = FW_CELL_SHARE},
    {.key = "self_cost", .title = N_("Self"), .type = FW_CELL_COST},
    {.key = "self_samples", .title = N_("Samples"), .type = FW_CELL_COUNT},
    {.key = "total_percent", .title = N_("Total %"), .type = FW_CELL_SHARE},
    {.key = "total_cost", .title = N_("Total"), .type = FW_CELL_COST},
    {.key = "total_samples", .type = FW_CELL_COUNT},
    {.key = "dso", .title = N_("Binary"), .type = FW_CELL_TEXT},
    {.key = "path", .title = N_("Path"), .type = FW_CELL_TEXT},
    {.key = "build_id", .type = FW_CELL_TEXT},
    {.key = "unit", .type = FW_CELL_TEXT},
    {0},
};

static const char *
name_of(const Row *row)
{
  return row->dso ? row->dso->name : FW_UNKNOWN;
}

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = &g_array_index(table->rows, Row, index);
  const FwSelection *selection = table->selection;

  *cells++ = FW_SHARE(row->self.cost, selection->cost);
  *cells++ = FW_NUMBER(row->self.cost);
  *cells++ = FW_NUMBER(row->self.samples);
  *cells++ = FW_SHARE(row->total.cost, selection->cost);
  *cells++ = FW_NUMBER(row->total.cost);
  *cells++ = FW_NUMBER(row->total.samples);
  *cells++ = fw_text_cell(name_of(row));
  *cells++ = fw_text_cell(row->dso ? row->dso->path : NULL);
  *cells++ = fw_text_cell(row->dso ? row->dso->build_id : NULL);
  *cells = fw_text_cell(selection->event->unit);
}

/* The term `dso` sees only the code that was running. */
static char *
get_clause(const FwTable *table, guint index)
{
  const Row *row = &g_array_index(table->rows, Row, index);

  if (row->self.samples == 0)
    return NULL;
  if (!row->dso)
    return g_strdup("!(dso ~ \"*\")");
  return fw_filter_clause("dso", FW_OP_EQ, row->has_namesake ? row->dso->path : row->dso->name);
}

/* Returns a row for each binary's id, with that of unknown code at 0.
 *
 * A stack may enter a binary several times, and must count once. So each binary remembers where the
 * subtree ends that was last added to its total, and nodes before that end are passed over. */
static GArray *
weigh_binaries(const FwTree *tree)
{
  const FwProfile *profile = tree->selection->profile;
  guint32 n_rows = MAX(profile->n_dsos, 1);
  g_autofree guint32 *counted_until = g_new0(guint32, n_rows);
  GArray *rows = g_array_new(FALSE, TRUE, sizeof(Row));

  g_array_set_size(rows, n_rows);
  for (guint32 node = fw_tree_next(tree, 0); node != 0; node = fw_tree_next(tree, node)) {
    const FwSymbol *symbol = fw_tree_symbol(tree, node);
    gboolean is_code = symbol && !fw_symbol_is_truncation(symbol);
    const FwDso *dso = symbol ? symbol->dso : NULL;
    guint32 id = dso ? dso->id : 0;
    Row *row = &g_array_index(rows, Row, id);

    row->dso = dso;
    fw_weight_add(&row->self, fw_tree_self(tree, node));
    if (node < counted_until[id])
      continue;
    if (is_code) {
      fw_weight_add(&row->total, fw_tree_total(tree, node));
      counted_until[id] = tree->nodes[node].end;
    } else {
      fw_weight_add(&row->total, fw_tree_self(tree, node));
    }
  }
  return rows;
}

static void
keep_sampled(GArray *rows)
{
  guint n_kept = 0;

  for (guint i = 0; i < rows->len; i++) {
    Row row = g_array_index(rows, Row, i);

    if (row.total.samples > 0)
      g_array_index(rows, Row, n_kept++) = row;
  }
  g_array_set_size(rows, n_kept);
}

static void
mark_namesakes(GArray *rows)
{
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

  for (guint i = 0; i < rows->len; i++) {
    Row *row = &g_array_index(rows, Row, i);
    Row *earlier = g_hash_table_lookup(by_name, name_of(row));

    if (earlier)
      earlier->has_namesake = row->has_namesake = TRUE;
    g_hash_table_insert(by_name, (gpointer)name_of(row), row);
  }
}

static int
costliest_first(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  if (a->self.cost != b->self.cost)
    return FW_COMPARE(b->self.cost, a->self.cost);
  if (a->total.cost != b->total.cost)
    return FW_COMPARE(b->total.cost, a->total.cost);
  return strcmp(name_of(a), name_of(b));
}

FwTable *
fw_binaries_table(FwSelection *selection)
{
  static const FwTableKind kind = {
      .columns = columns, .get_row = get_row, .get_clause = get_clause};
  g_autoptr(FwTree) tree = fw_tree_new_recorded(selection);
  GArray *rows = weigh_binaries(tree);

  keep_sampled(rows);
  mark_namesakes(rows);
  g_array_sort(rows, costliest_first);
  return fw_table_new(&kind, selection, rows);
}
