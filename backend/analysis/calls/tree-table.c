#include "analysis/calls/tree-table.h"

#include <math.h>

typedef struct {
  guint32 node;
  guint32 depth : 31;
  guint32 is_open : 1;
} Row;

/* A table's details are a reference-counted box that holds the pointer to its tree. */
typedef FwTree *SharedTree;

/* clang-format off */
#define COLUMNS(share_title, cost_title)                                                           \
  {.key = "id", .type = FW_CELL_ID},                                                               \
  {.key = "parent", .type = FW_CELL_ID},                                                           \
  {.key = "depth", .type = FW_CELL_COUNT},                                                         \
  {.key = "total_percent", .title = (share_title), .type = FW_CELL_SHARE},                         \
  {.key = "total_cost", .title = (cost_title), .type = FW_CELL_COST},                              \
  {.key = "total_samples", .type = FW_CELL_COUNT},                                                 \
  {.key = "total_change", .title = N_("Change"), .type = FW_CELL_CHANGE},                          \
  {.key = "self_percent", .title = N_("Self %"), .type = FW_CELL_SHARE},                           \
  {.key = "self_cost", .title = N_("Self"), .type = FW_CELL_COST},                                 \
  {.key = "self_samples", .type = FW_CELL_COUNT},                                                  \
  {.key = "dso", .title = N_("Binary"), .type = FW_CELL_TEXT},                                     \
  {.key = "symbol", .title = N_("Function"), .type = FW_CELL_FUNCTION},                            \
  {.key = "inlined", .type = FW_CELL_COUNT},                                                       \
  {.key = "unit", .type = FW_CELL_TEXT}
/* clang-format on */

static const FwColumn top_down_columns[] = {COLUMNS(N_("Total %"), N_("Total")), {0}};
/* Here a row's cost is a part of the self cost of its outermost row, so “Total” would mislead. */
static const FwColumn bottom_up_columns[] = {COLUMNS(N_("Share"), N_("Cost")), {0}};

const FwTree *
fw_tree_table_tree(const FwTable *table)
{
  return *(SharedTree *)table->details;
}

static const Row *
row_of(const FwTable *table, guint index)
{
  return &g_array_index(table->rows, Row, index);
}

/* Bottom up, only the first function of a path was running. */
static FwWeight
self_weight(const FwTree *tree, guint32 node)
{
  if (!tree->options.outline.bottom_up)
    return fw_tree_self(tree, node);
  if (fw_tree_symbol(tree, node) && !fw_tree_symbol(tree, tree->nodes[node].parent))
    return fw_tree_total(tree, node);
  return (FwWeight){0};
}

static void
get_row(const FwTable *table, guint index, FwCell *cells)
{
  const FwTree *tree = fw_tree_table_tree(table);
  const Row *row = row_of(table, index);
  const FwNode *node = &tree->nodes[row->node];
  const FwSymbol *symbol = fw_tree_symbol(tree, row->node);
  FwWeight total = fw_tree_total(tree, row->node);
  FwWeight self = self_weight(tree, row->node);

  *cells++ = FW_NUMBER(row->node);
  *cells++ = fw_optional_cell(node->parent != 0, node->parent);
  *cells++ = FW_NUMBER(row->depth);
  *cells++ = FW_SHARE(total.cost, table->selection->cost);
  *cells++ = FW_NUMBER(total.cost);
  *cells++ = FW_NUMBER(total.samples);
  if (tree->changes)
    *cells++ = (FwCell){.is_set = TRUE,
                        .real = fw_change_size(tree->changes[row->node]),
                        .is_noise = fw_change_is_noise(tree->changes[row->node])};
  else
    *cells++ = fw_empty_cell();
  *cells++ = FW_SHARE(self.cost, table->selection->cost);
  *cells++ = FW_NUMBER(self.cost);
  *cells++ = FW_NUMBER(self.samples);
  *cells++ = symbol ? fw_binary_cell(symbol) : fw_empty_cell();
  *cells++ = symbol ? fw_function_cell(symbol) : fw_text_cell(fw_tree_label(tree, row->node));
  *cells++ = FW_NUMBER(!node->was_called);
  *cells = fw_text_cell(table->selection->event->unit);
}

static char *
get_clause(const FwTable *table, guint index)
{
  return fw_tree_path_clause(fw_tree_table_tree(table), row_of(table, index)->node);
}

static FwBranch
get_branch(const FwTable *table, guint index)
{
  const Row *row = row_of(table, index);

  return (FwBranch){
      .id = row->node,
      .depth = row->depth,
      .has_children = fw_tree_first_child(fw_tree_table_tree(table), row->node) != 0,
      .is_open = row->is_open,
  };
}

static FwTable *
open_all(const FwTable *table)
{
  return fw_tree_table_change(table, 0, FW_BRANCH_OPEN_ALL);
}

static void
clear_shared_tree(gpointer shared)
{
  fw_tree_free(*(SharedTree *)shared);
}

static void
release_tree(gpointer shared)
{
  g_atomic_rc_box_release_full(shared, clear_shared_tree);
}

static const FwTableKind top_down_kind = {
    .columns = top_down_columns,
    .get_row = get_row,
    .get_clause = get_clause,
    .free_details = release_tree,
    .get_branch = get_branch,
    .open_all = open_all,
};

static const FwTableKind bottom_up_kind = {
    .columns = bottom_up_columns,
    .get_row = get_row,
    .get_clause = get_clause,
    .free_details = release_tree,
    .get_branch = get_branch,
    .open_all = open_all,
};

/* Listing the rows */

/* Nodes are numbered in the order of their names, which decides between equal costs. */
static int
cheapest_first(gconstpointer left, gconstpointer right, gpointer tree)
{
  guint32 a = ((const Row *)left)->node, b = ((const Row *)right)->node;
  guint64 cost_a = fw_tree_total(tree, a).cost, cost_b = fw_tree_total(tree, b).cost;

  return cost_a != cost_b ? FW_COMPARE(cost_a, cost_b) : FW_COMPARE(b, a);
}

/* Pushes the children of @node that cost at least @least_cost, with the costliest on top. */
static void
push_children(GArray *stack, const FwTree *tree, guint32 node, guint32 depth, guint64 least_cost)
{
  guint bottom = stack->len;

  for (guint32 child = fw_tree_first_child(tree, node); child != 0;
       child = fw_tree_next_sibling(tree, child)) {
    Row row = {.node = child, .depth = depth};

    if (fw_tree_total(tree, child).cost >= least_cost)
      g_array_append_val(stack, row);
  }
  if (stack->len - bottom > 1)
    g_qsort_with_data(&g_array_index(stack, Row, bottom), (int)(stack->len - bottom), sizeof(Row),
                      cheapest_first, (gpointer)tree);
}

/* @is_open has a flag for each node. It takes the reference @shared. */
static FwTable *
list_rows(SharedTree *shared, const guint8 *is_open, guint64 least_cost)
{
  const FwTree *tree = *shared;
  gboolean bottom_up = tree->options.outline.bottom_up;
  g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Row));
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
  FwTable *table;

  push_children(stack, tree, 0, 0, least_cost);
  while (stack->len > 0) {
    Row row = g_array_index(stack, Row, stack->len - 1);

    g_array_set_size(stack, stack->len - 1);
    row.is_open = is_open[row.node];
    g_array_append_val(rows, row);
    if (row.is_open)
      push_children(stack, tree, row.node, row.depth + 1U, least_cost);
  }

  table = fw_table_new(bottom_up ? &bottom_up_kind : &top_down_kind, tree->selection, rows);
  table->details = shared;
  if (!tree->changes)
    fw_table_hide(table, "total_change");
  if (bottom_up) {
    fw_table_hide(table, "self_percent");
    fw_table_hide(table, "self_cost");
  }
  return table;
}

static SharedTree *
share_new_tree(FwSelection *selection, FwOutlineOptions options)
{
  SharedTree tree = fw_tree_new(selection, (FwTreeOptions){.outline = options});

  return g_atomic_rc_box_dup(sizeof(SharedTree), &tree);
}

/* The two trees may have different outlines, so their nodes are paired by name. A row whose
 * function has gone, as when inlined calls get hidden, passes its parent's partner on to its
 * children. */
static void
open_like(guint8 *is_open, const FwTree *tree, const FwTable *like)
{
  const FwTree *other = fw_tree_table_tree(like);
  /* For each depth, the node among whose children the rows of that depth have their partners. */
  g_autoptr(GArray) parents = g_array_new(FALSE, TRUE, sizeof(guint32));

  for (guint i = 0; i < like->n_rows; i++) {
    const Row *row = row_of(like, i);
    guint32 parent, partner;

    if (!row->is_open)
      continue;
    g_array_set_size(parents, row->depth + 1U);
    parent = g_array_index(parents, guint32, row->depth);
    if (tree->outline == other->outline)
      partner = row->node;
    else
      partner = fw_tree_find_child(tree, parent, fw_tree_label(other, row->node));
    if (partner == 0)
      partner = parent;
    is_open[partner] = TRUE;
    g_array_append_val(parents, partner);
  }
}

FwTable *
fw_tree_table_new(FwSelection *selection, FwOutlineOptions options, const FwTable *like)
{
  SharedTree *shared = share_new_tree(selection, options);
  g_autofree guint8 *is_open = g_new0(guint8, (*shared)->outline->n_nodes);

  if (like)
    open_like(is_open, *shared, like);
  return list_rows(shared, is_open, 0);
}

FwTable *
fw_tree_table_new_open(FwSelection *selection, FwOutlineOptions options, double least_percent)
{
  SharedTree *shared = share_new_tree(selection, options);
  guint32 n_nodes = (*shared)->outline->n_nodes;
  g_autofree guint8 *is_open = g_new(guint8, n_nodes);
  double least_cost = ceil((double)selection->cost * least_percent / 100);

  memset(is_open, TRUE, n_nodes);
  /* As a real, the largest cost may have been rounded beyond what an integer holds. */
  if (least_cost >= (double)selection->cost && least_percent > 0)
    return list_rows(shared, is_open, selection->cost);
  return list_rows(shared, is_open, (guint64)least_cost);
}

FwTable *
fw_tree_table_change(const FwTable *table, guint32 node, FwBranchChange change)
{
  const FwTree *tree = fw_tree_table_tree(table);
  const FwNode *nodes = tree->nodes;
  g_autofree guint8 *is_open = g_new0(guint8, tree->outline->n_nodes);

  for (guint i = 0; i < table->n_rows; i++)
    is_open[row_of(table, i)->node] = row_of(table, i)->is_open;
  for (guint32 at = node; at != 0; at = nodes[at].parent)
    is_open[nodes[at].parent] = TRUE;

  if (change == FW_BRANCH_OPEN)
    is_open[node] = TRUE;
  else if (change != FW_BRANCH_REVEAL)
    memset(is_open + node, change == FW_BRANCH_OPEN_ALL, nodes[node].end - node);
  return list_rows(g_atomic_rc_box_acquire(table->details), is_open, 0);
}

guint
fw_tree_table_row(const FwTable *table, guint32 node)
{
  const FwNode *nodes = fw_tree_table_tree(table)->nodes;
  guint found = 0;

  /* Of the rows whose subtrees have the node, the last is the deepest. */
  for (guint i = 0; i < table->n_rows; i++) {
    guint32 shown = row_of(table, i)->node;

    if (shown <= node && node < nodes[shown].end)
      found = i;
  }
  return found;
}

/* Finding nodes */

guint32
fw_tree_hottest_end(const FwTree *tree, guint32 node)
{
  const guint32 start = node;

  for (;;) {
    guint32 child = fw_tree_widest_child(tree, node);

    if (child == 0)
      return node;
    if (node != start && fw_tree_total(tree, child).cost < fw_tree_self(tree, node).cost)
      return node;
    node = child;
  }
}

static gboolean
has_path(const FwTree *tree, guint32 node, const char *path)
{
  const char *end = path + strlen(path);

  for (; fw_tree_symbol(tree, node); node = tree->nodes[node].parent) {
    const char *name = fw_tree_symbol(tree, node)->name;
    gsize length = strlen(name);

    if ((gsize)(end - path) < length || strncmp(end - length, name, length) != 0)
      return FALSE;
    end -= length;
    if (end > path && *--end != ';')
      return FALSE;
  }
  return end == path;
}

/* Bottom up, the best node is the one with the function's self cost, wherever it was called from.
 */
guint32
fw_tree_find_function(const FwTree *tree, const FwSymbol *symbol, const char *path)
{
  guint32 best = 0;
  gboolean best_is_exact = FALSE;

  for (guint32 node = fw_tree_next(tree, 0); node != 0; node = fw_tree_next(tree, node)) {
    gboolean is_exact;

    if (tree->nodes[node].name != symbol->id)
      continue;
    if (tree->options.outline.bottom_up)
      is_exact = !fw_tree_symbol(tree, tree->nodes[node].parent);
    else
      is_exact = path && has_path(tree, node, path);
    if (best_is_exact && !is_exact)
      continue;
    if (best == 0 || is_exact != best_is_exact ||
        fw_tree_total(tree, node).cost > fw_tree_total(tree, best).cost) {
      best = node;
      best_is_exact = is_exact;
    }
  }
  return best;
}
