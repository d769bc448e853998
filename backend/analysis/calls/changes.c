/* Compares the functions of two selections.
 *
 * The two may be from different builds of a program, in which addresses, ids and even the names of
 * binaries differ. So functions are matched by their names, and namesakes by their signatures: the
 * table of functions is made for each side, and the two are joined through a hash table. Functions
 * of one side that share a name are added up, and a function that one side lacks costs nothing
 * there.
 *
 * A change is the cost after, minus the cost before times fw_baseline_factor(). That factor
 * converts between units or, when shares are compared, scales the baseline to the same total. */
#include "analysis/calls/changes.h"

#include "analysis/calls/functions.h"

#include <math.h>

typedef enum { BEFORE, AFTER, N_SIDES } Side;

typedef struct {
  guint64 cost[N_SIDES];
  double change;
} Comparison;

typedef struct {
  const FwSymbol *symbols[N_SIDES]; /* NULL on a side that lacks the function */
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
/* clang-format on */

static const FwColumn columns[] = {CHANGE_COLUMNS(N_("% Points"), NULL), {0}};

static const FwColumn share_columns[] = {
    CHANGE_COLUMNS(N_("Self % Points"), N_("Total % Points")),
    {.key = "self_percent_before", .title = N_("Self % Before"), .type = FW_CELL_SHARE},
    /* xgettext:no-c-format */
    {.key = "self_percent_after", .title = N_("Self % After"), .type = FW_CELL_SHARE},
    {0},
};

/* When shares are compared, a change of cost is one from a baseline that was scaled. Nobody
 * measured that, and it need not even have the sign of the measured change. So people see only
 * shares. */
static const char *const shown_share_keys[] = {
    "self_points", "self_percent_before", "self_percent_after", "total_points", "symbol", "dso",
    NULL,
};

static const FwSymbol *
symbol_of(const Row *row)
{
  return row->symbols[AFTER] ? row->symbols[AFTER] : row->symbols[BEFORE];
}

static double
share_of(const FwSelection *selection, guint64 cost)
{
  return (double)cost / (double)MAX(selection->cost, 1);
}

/* Writes the change, the points and the costs before and after. Returns the cell after them. */
static FwCell *
put_comparison(const FwSelection *selection, const Comparison *comparison, FwCell *cells)
{
  double share_before = share_of(selection->baseline, comparison->cost[BEFORE]);
  double share_after = share_of(selection, comparison->cost[AFTER]);

  *cells++ = fw_real_cell(comparison->change);
  *cells++ = fw_real_cell(100 * (share_after - share_before));
  *cells++ = fw_cost_cell(selection->baseline->event, comparison->cost[BEFORE]);
  *cells++ = FW_NUMBER(comparison->cost[AFTER]);
  return cells;
}

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = &g_array_index(table->rows, Row, index);
  const FwSymbol *symbol = symbol_of(row);

  cells = put_comparison(table->selection, &row->self, cells);
  cells = put_comparison(table->selection, &row->total, cells);
  *cells++ = fw_function_cell(symbol);
  *cells++ = fw_binary_cell(symbol);
  *cells++ = fw_text_cell(table->selection->event->unit);
  *cells++ = FW_SHARE(row->self.cost[BEFORE], table->selection->baseline->cost);
  *cells = FW_SHARE(row->self.cost[AFTER], table->selection->cost);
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

  if (!has_signatures(profiles[BEFORE]) || !has_signatures(profiles[AFTER]))
    return names;
  for (Side side = 0; side < N_SIDES; side++)
    for (guint32 id = 1; id < profiles[side]->n_symbols; id++)
      if (profiles[side]->symbols[id].has_namesake)
        g_hash_table_add(names, (gpointer)profiles[side]->symbols[id].name);
  return names;
}

static void
add_side(GArray *rows, GHashTable *numbers, GHashTable *shared_names, Side side,
         FwSelection *selection)
{
  g_autoptr(FwTable) functions = fw_functions_table(selection);

  for (guint i = 0; i < functions->n_rows; i++) {
    const FwSymbol *symbol = fw_functions_symbol(functions, i);
    gboolean is_shared = g_hash_table_contains(shared_names, symbol->name);
    Row *row = find_row(rows, numbers, is_shared ? fw_symbol_signature(symbol) : symbol->name);
    FwWeight self, total;

    fw_functions_weights(functions, i, &self, &total);
    if (!row->symbols[side])
      row->symbols[side] = symbol;
    row->self.cost[side] += self.cost;
    row->total.cost[side] += total.cost;
  }
}

static void
set_change(Comparison *comparison, double factor)
{
  comparison->change = (double)comparison->cost[AFTER] - factor * (double)comparison->cost[BEFORE];
}

static int
largest_first(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  if (fabs(a->self.change) != fabs(b->self.change))
    return FW_COMPARE(fabs(b->self.change), fabs(a->self.change));
  return FW_COMPARE(fabs(b->total.change), fabs(a->total.change));
}

FwTable *
fw_changes_table(FwSelection *selection)
{
  static const FwTableKind kind = {
      .columns = columns, .get_row = get_row, .get_clause = get_clause};
  static const FwTableKind share_kind = {
      .columns = share_columns,
      .shown_keys = shown_share_keys,
      .get_row = get_row,
      .get_clause = get_clause,
  };
  g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) shared_names = find_shared_names(selection);
  GArray *rows = g_array_new(FALSE, TRUE, sizeof(Row));
  double factor = fw_baseline_factor(selection);

  add_side(rows, numbers, shared_names, BEFORE, selection->baseline);
  add_side(rows, numbers, shared_names, AFTER, selection);
  for (guint i = 0; i < rows->len; i++) {
    Row *row = &g_array_index(rows, Row, i);

    set_change(&row->self, factor);
    set_change(&row->total, factor);
  }
  g_array_sort(rows, largest_first);
  return fw_table_new(selection->by_share ? &share_kind : &kind, selection, rows);
}

const FwSymbol *
fw_changes_symbol(const FwTable *table, guint row)
{
  return g_array_index(table->rows, Row, row).symbols[AFTER];
}
