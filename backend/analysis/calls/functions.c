#include "analysis/calls/functions.h"

#include "analysis/calls/tree.h"
#include "analysis/memory/level-mix.h"
#include "analysis/memory/memory.h"
#include "analysis/waits/awaited.h"

typedef struct {
  const FwSymbol *symbol;
  FwWeight self, total;
  gboolean was_called, was_inlined; /* anywhere in the profile */
  const FwLevelMix *levels;         /* of its own accesses, or NULL */
  guint64 running_cost;             /* with waits, the part of @total that is on the CPU */
  const char *main_use;             /* and what most of @total went on */
  guint64 own_cost; /* and its self cost on the CPU, plus the waits that it asked for */
} Row;

/* clang-format off */
#define FUNCTION_COLUMNS                                                                           \
  {.key = "self_percent", .title = N_("Self %"), .type = FW_CELL_SHARE},                           \
  {.key = "self_cost", .title = N_("Self"), .type = FW_CELL_COST},                                 \
  {.key = "self_samples", .title = N_("Samples"), .type = FW_CELL_COUNT},                          \
  {.key = "total_percent", .title = N_("Total %"), .type = FW_CELL_SHARE},                         \
  {.key = "total_cost", .title = N_("Total"), .type = FW_CELL_COST},                               \
  {.key = "total_samples", .type = FW_CELL_COUNT},                                                 \
  {.key = "symbol", .title = N_("Function"), .type = FW_CELL_FUNCTION},                            \
  {.key = "dso", .title = N_("Binary"), .type = FW_CELL_TEXT},                                     \
  {.key = "unit", .type = FW_CELL_TEXT},                                                           \
  {.key = "inlined", .title = N_("Inlined"), .type = FW_CELL_WORD, .needs = FW_BIT(LINE)}
#define SIGNATURE_COLUMN {.key = "signature", .type = FW_CELL_TEXT}
/* clang-format on */

static const FwColumn function_columns[] = {FUNCTION_COLUMNS, SIGNATURE_COLUMN, {0}};

static const FwColumn columns_with_levels[] = {
    FUNCTION_COLUMNS,
    {.key = "level_mix", .title = N_("Levels"), .type = FW_CELL_LEVELS},
    {.key = "misses", .title = N_("Misses"), .type = FW_CELL_REAL},
    SIGNATURE_COLUMN,
    {0},
};

/* With levels, the name comes first as it does among the data objects, so that it stays beside its
 * bar. */
static const char *const shown_keys_with_levels[] = {
    "symbol",        "level_mix",  "misses", "self_percent", "self_cost", "self_samples",
    "total_percent", "total_cost", "dso",    "inlined",      NULL,
};

static const FwColumn columns_with_waits[] = {
    FUNCTION_COLUMNS,
    {.key = "total_on_cpu", .type = FW_CELL_COST},
    {.key = "mostly", .title = N_("Mostly"), .type = FW_CELL_TEXT},
    {.key = "own_percent", .title = N_("Own %"), .type = FW_CELL_SHARE},
    {.key = "own_cost", .title = N_("Own"), .type = FW_CELL_COST},
    SIGNATURE_COLUMN,
    {0},
};

/* The samples of waits differ in length, so their number says little. Nor does the self cost, since
 * every wait ends in the same few functions of the kernel or the C library. */
static const char *const shown_keys_with_waits[] = {
    "own_percent", "own_cost", "total_percent", "total_cost", "symbol",
    "mostly",      "dso",      "inlined",       NULL,
};

static const FwColumn neighbour_columns[] = {
    {.key = "percent", .title = N_("Share"), .type = FW_CELL_SHARE},
    {.key = "cost", .title = N_("Cost"), .type = FW_CELL_COST},
    {.key = "samples", .type = FW_CELL_COUNT},
    {.key = "symbol", .title = N_("Function"), .type = FW_CELL_FUNCTION},
    {.key = "dso", .title = N_("Binary"), .type = FW_CELL_TEXT},
    {.key = "unit", .type = FW_CELL_TEXT},
    {0},
};

static const Row *
row_of(const FwTable *table, guint index)
{
  return &g_array_index(table->rows, Row, index);
}

/* Writes the share, the cost and the samples. Returns the cell after them. */
static FwCell *
put_weight(const FwTable *table, FwWeight weight, FwCell *cells)
{
  *cells++ = FW_SHARE(weight.cost, table->selection->cost);
  *cells++ = FW_NUMBER(weight.cost);
  *cells++ = FW_NUMBER(weight.samples);
  return cells;
}

/* Writes the function, the binary and the unit. Returns the cell after them. */
static FwCell *
put_names(const FwTable *table, const Row *row, FwCell *cells)
{
  *cells++ = fw_function_cell(row->symbol);
  *cells++ = fw_binary_cell(row->symbol);
  *cells++ = fw_text_cell(table->selection->event->unit);
  return cells;
}

static const char *
describe_inlining(const Row *row)
{
  if (!row->was_inlined)
    return NULL;
  return row->was_called ? NC_("table cell", "partly") : NC_("table cell", "always");
}

static void
get_function(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = row_of(table, index);

  cells = put_weight(table, row->self, cells);
  cells = put_weight(table, row->total, cells);
  cells = put_names(table, row, cells);
  *cells++ = fw_text_cell(describe_inlining(row));
  if (table->kind->columns == columns_with_waits) {
    *cells++ = FW_NUMBER(row->running_cost);
    *cells++ = fw_text_cell(row->main_use);
    *cells++ = FW_SHARE(row->own_cost, table->selection->cost);
    *cells++ = FW_NUMBER(row->own_cost);
  } else if (table->kind->columns == columns_with_levels) {
    *cells++ = fw_level_mix_cell(row->levels);
    *cells++ = fw_level_mix_misses_cell(row->levels);
  }
  *cells = fw_text_cell(fw_symbol_signature(row->symbol));
}

static void
get_neighbour(const FwTable *table, guint index, FwCell *cells)
{
  const Row *row = row_of(table, index);

  cells = put_weight(table, row->total, cells);
  put_names(table, row, cells);
}

static char *
get_clause(const FwTable *table, guint index)
{
  return fw_filter_clause("stack", FW_OP_EQ, fw_symbol_label(row_of(table, index)->symbol));
}

/* Rows without weights, indexed by the symbols' ids. */
static GArray *
new_row_for_each_symbol(const FwProfile *profile)
{
  GArray *rows = g_array_new(FALSE, TRUE, sizeof(Row));

  g_array_set_size(rows, profile->n_symbols);
  for (guint32 id = 1; id < profile->n_symbols; id++)
    g_array_index(rows, Row, id).symbol = &profile->symbols[id];
  for (guint32 id = 1; id < profile->n_frames; id++) {
    const FwFrame *frame = &profile->frames[id];
    Row *row = &g_array_index(rows, Row, frame->symbol->id);

    if (frame->is_inlined)
      row->was_inlined = TRUE;
    else
      row->was_called = TRUE;
  }
  return rows;
}

static int
costliest_first(gconstpointer left, gconstpointer right)
{
  const Row *a = left, *b = right;

  if (a->own_cost != b->own_cost)
    return FW_COMPARE(b->own_cost, a->own_cost);
  if (a->self.cost != b->self.cost)
    return FW_COMPARE(b->self.cost, a->self.cost);
  if (a->total.cost != b->total.cost)
    return FW_COMPARE(b->total.cost, a->total.cost);
  return strcmp(a->symbol->name, b->symbol->name);
}

/* It takes @rows, and keeps those of real functions that have samples. */
static FwTable *
new_table(const FwTableKind *kind, FwSelection *selection, GArray *rows)
{
  guint n_kept = 0;

  for (guint i = 0; i < rows->len; i++) {
    Row row = g_array_index(rows, Row, i);

    if (row.total.samples > 0 && !fw_symbol_is_mark(row.symbol))
      g_array_index(rows, Row, n_kept++) = row;
  }
  g_array_set_size(rows, n_kept);
  g_array_sort(rows, costliest_first);
  return fw_table_new(kind, selection, rows);
}

/* For each stack group, the name of the node where its stack ends. */
static guint32 *
name_stack_groups(const FwTree *tree)
{
  const FwNode *nodes = tree->nodes;
  guint32 *names = g_new0(guint32, tree->outline->n_stack_groups + 1);

  for (guint32 node = 0; node < tree->outline->n_nodes; node++)
    for (guint32 group = nodes[node].first; group < nodes[node + 1].first; group++)
      names[group] = nodes[node].name;
  return names;
}

/* A sample's level goes to the function that has it as its self cost in @tree. */
static void
add_levels(FwTable *table, const FwTree *tree)
{
  const FwSelection *selection = table->selection;
  g_autofree guint32 *names = name_stack_groups(tree);
  g_autofree FwLevelMix **of_name = g_new0(FwLevelMix *, tree->outline->n_names);
  FwLevelMix *mixes = g_new0(FwLevelMix, table->n_rows + 1);

  table->details = mixes;
  for (guint i = 0; i < table->n_rows; i++) {
    Row *row = &g_array_index(table->rows, Row, i);

    row->levels = &mixes[i];
    of_name[row->symbol->id] = &mixes[i];
  }
  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];
    FwLevelMix *mix = of_name[names[tree->outline->stack_group_of[sample]]];

    if (mix)
      fw_level_mix_add(mix, selection, sample);
  }
  for (guint i = 0; i < table->n_rows; i++)
    fw_level_mix_keep_text(&mixes[i], table);
}

/* A wait goes to its waiting frame. If a transform or an option hides that function, it goes to
 * the nearest caller that has a row. @rows are indexed by the symbols' ids. */
static void
add_own_waits(GArray *rows, const FwSelection *selection, gboolean hide_inlined)
{
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *weights = fw_weigh_waiting_stacks(selection);

  /* A stack has a higher id than its caller. */
  for (guint32 stack = profile->n_stacks; stack-- > 1;) {
    const FwFrame *frame = &profile->frames[profile->stacks[stack].frame];
    Row *row = &g_array_index(rows, Row, frame->symbol->id);

    if (row->total.samples == 0 || (hide_inlined && frame->is_inlined))
      fw_weight_add(&weights[profile->stacks[stack].parent], weights[stack]);
    else
      row->own_cost += weights[stack].cost;
  }
}

/* The tree is weighed once more for each use of time, with only that use's sums. */
static void
add_time_uses(FwTable *table, FwOutlineOptions outline)
{
  g_autoptr(FwTree) tree = fw_tree_new(table->selection, (FwTreeOptions){.outline = outline});
  g_autofree guint64 *costs = g_new0(guint64, (gsize)table->n_rows * FW_N_TIME_USES);

  for (FwTimeUse use = 0; use < FW_N_TIME_USES; use++) {
    FwTree of_use = *tree;
    g_autofree FwNameWeight *weights = NULL;

    if (!tree->use_sums[use])
      continue;
    of_use.sums = tree->use_sums[use];
    weights = fw_tree_weigh_names(&of_use);
    for (gsize i = 0; i < table->n_rows; i++) {
      Row *row = &g_array_index(table->rows, Row, i);

      costs[i * FW_N_TIME_USES + use] = weights[row->symbol->id].total.cost;
      if (use == FW_USE_RUNNING)
        row->own_cost += weights[row->symbol->id].self.cost;
    }
  }
  for (gsize i = 0; i < table->n_rows; i++) {
    Row *row = &g_array_index(table->rows, Row, i);
    const guint64 *own_costs = &costs[i * FW_N_TIME_USES];
    FwTimeUse use = fw_time_uses_main(own_costs);

    row->running_cost = own_costs[FW_USE_RUNNING];
    row->main_use =
        fw_table_keep(table, fw_time_use_describe(use, own_costs[use], row->total.cost));
  }
  g_array_sort(table->rows, costliest_first);
}

static FwTree *
new_tree(FwSelection *selection, gboolean hide_inlined)
{
  if (!hide_inlined)
    return fw_tree_new_plain(selection);
  return fw_tree_new(selection, (FwTreeOptions){.outline = {.hide_inlined = TRUE}});
}

FwTable *
fw_functions_table(FwSelection *selection)
{
  return fw_functions_table_full(selection, FALSE);
}

FwTable *
fw_functions_table_full(FwSelection *selection, gboolean hide_inlined)
{
  static const FwTableKind plain_kind = {
      .columns = function_columns,
      .get_row = get_function,
      .get_clause = get_clause,
  };
  static const FwTableKind kind_with_levels = {
      .columns = columns_with_levels,
      .shown_keys = shown_keys_with_levels,
      .get_row = get_function,
      .get_clause = get_clause,
  };
  static const FwTableKind kind_with_waits = {
      .columns = columns_with_waits,
      .shown_keys = shown_keys_with_waits,
      .get_row = get_function,
      .get_clause = get_clause,
  };
  g_autoptr(FwTree) tree = new_tree(selection, hide_inlined);
  g_autofree FwNameWeight *weights = fw_tree_weigh_names(tree);
  GArray *rows = new_row_for_each_symbol(selection->profile);
  FwTable *table;

  for (guint32 id = 1; id < rows->len; id++) {
    g_array_index(rows, Row, id).self = weights[id].self;
    g_array_index(rows, Row, id).total = weights[id].total;
  }
  if (fw_event_has_levels(selection->event)) {
    table = new_table(&kind_with_levels, selection, rows);
    add_levels(table, tree);
    fw_table_hide_empty_columns(table);
  } else if (fw_event_has_waits(selection->event)) {
    add_own_waits(rows, selection, hide_inlined);
    table = new_table(&kind_with_waits, selection, rows);
    add_time_uses(table, tree->options.outline);
  } else {
    table = new_table(&plain_kind, selection, rows);
  }
  if (hide_inlined)
    fw_table_hide(table, "inlined");
  return table;
}

static gboolean
has_any_caller(const FwProfile *profile)
{
  for (guint32 stack = 1; stack < profile->n_stacks; stack++)
    if (profile->stacks[stack].parent != 0)
      return TRUE;
  return FALSE;
}

/* Each node of the tree is a call from its parent, and its total is the weight of that call. With
 * recursion, the same call can occur again in the node's subtree. Those samples are already
 * counted, so each neighbour remembers where the subtree of its last call ends. */
FwTable *
fw_neighbours_table(FwSelection *selection, const FwSymbol *symbol, gboolean callees,
                    gboolean hide_inlined)
{
  static const FwTableKind kind = {
      .columns = neighbour_columns,
      .get_row = get_neighbour,
      .get_clause = get_clause,
  };
  const FwProfile *profile = selection->profile;
  g_autoptr(FwTree) tree = new_tree(selection, hide_inlined);
  const FwNode *nodes = tree->nodes;
  GArray *rows = new_row_for_each_symbol(profile);
  g_autofree guint32 *counted_until = g_new0(guint32, profile->n_symbols);
  FwTable *table;

  for (guint32 node = 1; node < nodes[0].end; node++) {
    guint32 callee = nodes[node].name;
    guint32 caller = nodes[nodes[node].parent].name;
    guint32 subject = callees ? caller : callee;
    guint32 neighbour = callees ? callee : caller;

    /* A name beyond the symbols is a group of tasks, which calls nothing. */
    if (subject != symbol->id || neighbour >= profile->n_symbols || node < counted_until[neighbour])
      continue;
    counted_until[neighbour] = nodes[node].end;
    fw_weight_add(&g_array_index(rows, Row, neighbour).total, fw_tree_total(tree, node));
  }
  table = new_table(&kind, selection, rows);
  if (table->n_rows == 0 && !has_any_caller(profile))
    table->note = _("This recording has no call stacks, so it cannot say who calls whom.");
  else if (table->n_rows == 0 && callees)
    table->note = _("None of these samples has a call from this function.");
  else if (table->n_rows == 0)
    table->note = _("None of these samples has a caller of this function.");
  return table;
}

const FwSymbol *
fw_functions_symbol(const FwTable *table, guint row)
{
  return row_of(table, row)->symbol;
}

gboolean
fw_function_is_always_inlined(const FwProfile *profile, const FwSymbol *symbol)
{
  for (guint32 id = 1; id < profile->n_frames; id++)
    if (profile->frames[id].symbol == symbol && !profile->frames[id].is_inlined)
      return FALSE;
  return TRUE;
}

void
fw_functions_weights(const FwTable *table, guint row, FwWeight *self, FwWeight *total)
{
  *self = row_of(table, row)->self;
  *total = row_of(table, row)->total;
}
