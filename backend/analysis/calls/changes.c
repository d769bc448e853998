/* Compares the functions of two selections.
 *
 * The two may be from different builds of a program, in which addresses, ids and even the names of
 * binaries differ. So functions are matched by their names, and namesakes by their signatures: the
 * table of functions is made for each side, and the two are joined through a hash table. Functions
 * of one side that share a name are added up, and a function that one side lacks costs nothing
 * there.
 *
 * A change is the cost after, minus the cost before times fw_run_factor(). That factor converts
 * between units or, when shares are compared, scales each run to the same total. With several runs
 * on a side, costs are means. */
#include "analysis/calls/changes.h"

#include "analysis/calls/change-text.h"
#include "analysis/calls/functions.h"
#include "analysis/calls/tree.h"
#include "base/text.h"

#include <math.h>

typedef struct {
  guint64 costs[FW_N_SIDES]; /* of all runs, as they were measured */
  FwRunSums sums[FW_N_SIDES];
  FwChange change;

  /* Of the run that is being added, in which several functions may have the row's name. */
  guint64 run_cost;
  double run_variance;
} Comparison;

typedef struct {
  const FwSymbol *symbols[FW_N_SIDES]; /* NULL on a side that lacks the function */
  Comparison self, total;
} Row;

/* clang-format off */
#define CHANGE_COLUMNS(self_points_title, total_points_title)                                      \
  {.key = "self_change", .title = N_("Self Change"), .type = FW_CELL_CHANGE},                      \
  {.key = "self_points", .title = (self_points_title), .type = FW_CELL_POINTS},                    \
  {.key = "self_before", .title = N_("Self Before"), .type = FW_CELL_COST},                        \
  {.key = "self_after", .title = N_("Self After"), .type = FW_CELL_COST},                          \
  {.key = "total_change", .title = N_("Total Change"), .type = FW_CELL_CHANGE},                    \
  {.key = "total_points", .title = (total_points_title), .type = FW_CELL_POINTS},                  \
  {.key = "total_before", .type = FW_CELL_COST},                                                   \
  {.key = "total_after", .type = FW_CELL_COST},                                                    \
  {.key = "symbol", .title = N_("Function"), .type = FW_CELL_FUNCTION},                            \
  {.key = "dso", .title = N_("Binary"), .type = FW_CELL_TEXT},                                     \
  {.key = "unit", .type = FW_CELL_TEXT}
#define NOISE_COLUMNS                                                                              \
  {.key = "self_margin", .title = N_("± Margin"), .type = FW_CELL_COST},                           \
  {.key = "self_verdict", .title = N_("Verdict"), .type = FW_CELL_WORD},                           \
  {.key = "total_margin", .type = FW_CELL_COST},                                                   \
  {.key = "total_verdict", .type = FW_CELL_WORD}
/* clang-format on */

static const FwColumn columns[] = {CHANGE_COLUMNS(N_("% Points"), NULL), NOISE_COLUMNS, {0}};

static const char *const shown_keys[] = {
    "self_change", "self_margin",  "self_verdict", "self_points", "self_before",
    "self_after",  "total_change", "symbol",       "dso",         NULL,
};

static const FwColumn share_columns[] = {
    CHANGE_COLUMNS(N_("Self % Points"), N_("Total % Points")),
    {.key = "self_percent_before", .title = N_("Self % Before"), .type = FW_CELL_SHARE},
    /* xgettext:no-c-format */
    {.key = "self_percent_after", .title = N_("Self % After"), .type = FW_CELL_SHARE},
    NOISE_COLUMNS,
    {0},
};

/* When shares are compared, a change of cost is one from a baseline that was scaled. Nobody
 * measured that, and it need not even have the sign of the measured change. So people see only
 * shares. */
static const char *const shown_share_keys[] = {
    "self_points",
    "self_verdict",
    "self_percent_before",
    "self_percent_after",
    "total_points",
    "symbol",
    "dso",
    NULL,
};

static const FwSymbol *
symbol_of(const Row *row)
{
  return row->symbols[FW_AFTER] ? row->symbols[FW_AFTER] : row->symbols[FW_BEFORE];
}

/* The total cost of each side's runs. */
typedef struct {
  guint64 totals[FW_N_SIDES];
} Details;

static double
share_of(const FwTable *table, const Comparison *comparison, FwSide side)
{
  const Details *details = table->details;

  return (double)comparison->costs[side] / (double)MAX(details->totals[side], 1);
}

static FwCell
change_cell(const Comparison *comparison, double size)
{
  return (FwCell){.is_set = TRUE, .real = size, .is_noise = fw_change_is_noise(comparison->change)};
}

/* Writes the change, the points and the costs before and after. Returns the cell after them. */
static FwCell *
put_comparison(const FwTable *table, const Comparison *comparison, FwCell *cells)
{
  const FwSelection *selection = table->selection;
  double shift = share_of(table, comparison, FW_AFTER) - share_of(table, comparison, FW_BEFORE);

  *cells++ = change_cell(comparison, fw_change_size(comparison->change));
  *cells++ = change_cell(comparison, 100 * shift);
  for (FwSide side = 0; side < FW_N_SIDES; side++)
    *cells++ = fw_cost_cell(fw_get_run(selection, side, 0)->event,
                            comparison->costs[side] / fw_count_runs(selection, side));
  return cells;
}

static const char *
judge(FwChange change)
{
  if (fw_change_size(change) == 0)
    return NC_("table cell", "same");
  if (fw_change_is_noise(change))
    return NC_("table cell", "noise");
  return fw_change_size(change) > 0 ? NC_("table cell", "more") : NC_("table cell", "less");
}

/* Writes the margin and the verdict. Returns the cell after them. */
static FwCell *
put_noise(const FwTable *table, FwChange change, FwCell *cells)
{
  if (!fw_has_margins(table->selection)) {
    cells[0] = cells[1] = fw_empty_cell();
    return cells + 2;
  }
  cells[0] = FW_NUMBER(fw_round_cost(change.margin));
  cells[1] = fw_text_cell(judge(change));
  cells[0].is_noise = cells[1].is_noise = fw_change_is_noise(change);
  return cells + 2;
}

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = &g_array_index(table->rows, Row, index);
  const Details *details = table->details;
  const FwSymbol *symbol = symbol_of(row);

  cells = put_comparison(table, &row->self, cells);
  cells = put_comparison(table, &row->total, cells);
  *cells++ = fw_function_cell(symbol);
  *cells++ = fw_binary_cell(symbol);
  *cells++ = fw_text_cell(table->selection->event->unit);
  for (FwSide side = 0; table->selection->by_share && side < FW_N_SIDES; side++)
    *cells++ = FW_SHARE(row->self.costs[side], details->totals[side]);
  cells = put_noise(table, row->self.change, cells);
  put_noise(table, row->total.change, cells);
}

static char *
get_clause(const FwTable *table, guint index)
{
  const Row *row = &g_array_index(table->rows, Row, index);

  return fw_filter_clause("stack", FW_OP_EQ, fw_symbol_label(symbol_of(row)));
}

/* The row for @name, which is added if there is none. @numbers maps a name to 1 + its row. */
static Row *
find_row(GArray *rows, GHashTable *numbers, const char *name)
{
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));

  if (number == 0) {
    number = rows->len + 1;
    g_array_set_size(rows, number);
    g_hash_table_insert(numbers, (gpointer)name, GUINT_TO_POINTER(number));
  }
  return &g_array_index(rows, Row, number - 1);
}

static gboolean
has_signatures(const FwProfile *profile)
{
  for (guint32 id = 1; id < profile->n_symbols; id++)
    if (profile->symbols[id].signature)
      return TRUE;
  return FALSE;
}

/* The names that are several functions on either side. */
static GHashTable *
find_shared_names(const FwSelection *selection)
{
  const FwProfile *profiles[] = {selection->baseline->profile, selection->profile};
  GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);

  if (!has_signatures(profiles[FW_BEFORE]) || !has_signatures(profiles[FW_AFTER]))
    return names;
  for (FwSide side = 0; side < FW_N_SIDES; side++)
    for (guint32 id = 1; id < profiles[side]->n_symbols; id++)
      if (profiles[side]->symbols[id].has_namesake)
        g_hash_table_add(names, (gpointer)profiles[side]->symbols[id].name);
  return names;
}

typedef struct {
  FwSelection *selection;
  GArray *rows;
  GHashTable *numbers, *shared_names;
} Builder;

typedef struct {
  double self, total;
} NameVariance;

/* For each of the outline's names, as fw_tree_weigh_names() does for the costs. */
static NameVariance *
find_variances(FwSelection *run)
{
  g_autoptr(FwTree) tree = fw_tree_new_plain(run);
  g_autofree double *sums = fw_tree_sum_variances(tree);
  NameVariance *variances = g_new0(NameVariance, tree->outline->n_names);

  for (guint32 at = fw_tree_next(tree, 0); at != 0; at = fw_tree_next(tree, at)) {
    const FwNode *node = &tree->nodes[at];

    variances[node->name].self += fw_tree_variance_between(tree, sums, at, at + 1);
    if (!node->is_repeat)
      variances[node->name].total += fw_tree_variance_between(tree, sums, at, node->end);
  }
  return variances;
}

static void
end_run(Comparison *comparison, FwSide side, double factor)
{
  comparison->costs[side] += comparison->run_cost;
  fw_run_sums_add(&comparison->sums[side], comparison->run_cost, comparison->run_variance, factor);
  comparison->run_cost = 0;
  comparison->run_variance = 0;
}

static void
add_run(Builder *builder, FwSide side, FwSelection *run)
{
  g_autoptr(FwTable) functions = fw_functions_table(run);
  g_autofree NameVariance *variances = find_variances(run);
  double factor = fw_run_factor(builder->selection, run);

  for (guint i = 0; i < functions->n_rows; i++) {
    const FwSymbol *symbol = fw_functions_symbol(functions, i);
    gboolean is_shared = g_hash_table_contains(builder->shared_names, symbol->name);
    Row *row = find_row(builder->rows, builder->numbers,
                        is_shared ? fw_symbol_signature(symbol) : symbol->name);
    FwWeight self, total;

    fw_functions_weights(functions, i, &self, &total);
    if (!row->symbols[side])
      row->symbols[side] = symbol;
    row->self.run_cost += self.cost;
    row->self.run_variance += variances[symbol->id].self;
    row->total.run_cost += total.cost;
    row->total.run_variance += variances[symbol->id].total;
  }
  for (guint i = 0; i < builder->rows->len; i++) {
    end_run(&g_array_index(builder->rows, Row, i).self, side, factor);
    end_run(&g_array_index(builder->rows, Row, i).total, side, factor);
  }
}

static int
compare_sizes(const Comparison *a, const Comparison *b)
{
  return FW_COMPARE(fabs(fw_change_size(a->change)), fabs(fw_change_size(b->change)));
}

static int
largest_first(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;
  int order = compare_sizes(&b->self, &a->self);

  return order != 0 ? order : compare_sizes(&b->total, &a->total);
}

FwTable *
fw_changes_table(FwSelection *selection)
{
  static const FwTableKind kind = {
      .columns = columns,
      .shown_keys = shown_keys,
      .get_row = get_row,
      .get_clause = get_clause,
  };
  static const FwTableKind share_kind = {
      .columns = share_columns,
      .shown_keys = shown_share_keys,
      .get_row = get_row,
      .get_clause = get_clause,
  };
  g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) shared_names = find_shared_names(selection);
  g_autoptr(GPtrArray) headlines = fw_comparison_headlines(selection);
  Builder builder = {
      .selection = selection,
      .rows = g_array_new(FALSE, TRUE, sizeof(Row)),
      .numbers = numbers,
      .shared_names = shared_names,
  };
  Details *details = g_new0(Details, 1);
  FwTable *table;

  for (FwSide side = 0; side < FW_N_SIDES; side++) {
    for (guint i = 0; i < fw_count_runs(selection, side); i++) {
      add_run(&builder, side, fw_get_run(selection, side, i));
      details->totals[side] += fw_get_run(selection, side, i)->cost;
    }
  }
  for (guint i = 0; i < builder.rows->len; i++) {
    Row *row = &g_array_index(builder.rows, Row, i);

    row->self.change = fw_change_estimate(selection, row->self.sums);
    row->total.change = fw_change_estimate(selection, row->total.sums);
  }
  g_array_sort(builder.rows, largest_first);

  table = fw_table_new(selection->by_share ? &share_kind : &kind, selection, builder.rows);
  table->details = details;
  table->caption = fw_table_keep(table, fw_printable_lines(headlines));
  table->note = fw_table_keep(table, fw_comparison_describe_noise(selection));
  return table;
}

const FwSymbol *
fw_changes_symbol(const FwTable *table, guint row)
{
  return g_array_index(table->rows, Row, row).symbols[FW_AFTER];
}
