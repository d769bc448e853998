#include "filter/rows.h"

FwRow *
fw_row_add(FwRow *group, FwFilterKind kind, const FwTerm *term)
{
  FwRow *row = g_new(FwRow, 1);

  *row = (FwRow){.parent = group, .kind = kind};
  if (kind == FW_FILTER_COMPARISON)
    fw_row_set_term(row, term);
  else
    row->children = g_ptr_array_new_with_free_func((GDestroyNotify)fw_row_free);
  if (group)
    g_ptr_array_add(group->children, row);
  return row;
}

void
fw_row_free(FwRow *row)
{
  g_clear_pointer(&row->children, g_ptr_array_unref);
  g_free(row->value);
  g_free(row->upper);
  g_free(row);
}

void
fw_row_remove(FwRow *row)
{
  g_ptr_array_remove(row->parent->children, row);
}

static gboolean
take_same_values(const FwTerm *a, const FwTerm *b)
{
  return a->kind == b->kind && a->values == b->values;
}

void
fw_row_set_term(FwRow *row, const FwTerm *term)
{
  if (!row->term || !take_same_values(row->term, term)) {
    g_clear_pointer(&row->value, g_free);
    g_clear_pointer(&row->upper, g_free);
  }
  if (!fw_op_fits(row->op, term))
    row->op = FW_OP_EQ;
  row->term = term;
  row->spelling = term->name;
}

/* Returns what is inside the negations at the top of @filter, and counts them. */
static const FwFilter *
skip_negations(const FwFilter *filter, guint *negations)
{
  *negations = 0;
  while (filter->kind == FW_FILTER_NOT) {
    filter = filter->children->pdata[0];
    *negations += 1;
  }
  return filter;
}

/* Adds the rows of @filter to @group, which is NULL for the root. */
static FwRow *
add_filter(FwRow *group, const FwFilter *filter)
{
  guint negations;
  const FwFilter *inner = skip_negations(filter, &negations);
  FwRow *row = fw_row_add(group, inner->kind, inner->term);

  row->negations = negations;
  if (inner->kind == FW_FILTER_COMPARISON) {
    row->spelling = inner->term_spelling;
    row->op = inner->op;
    row->value = g_strdup(inner->value.text);
    row->upper = g_strdup(inner->upper.text);
  } else {
    for (guint i = 0; i < inner->children->len; i++)
      add_filter(row, inner->children->pdata[i]);
  }
  return row;
}

FwRow *
fw_rows_new(const FwFilter *filter)
{
  guint negations;
  FwRow *root;

  if (skip_negations(filter, &negations)->kind != FW_FILTER_COMPARISON)
    return add_filter(NULL, filter);
  root = fw_row_add(NULL, FW_FILTER_CLAUSES, NULL);
  add_filter(root, filter);
  return root;
}

static FwFilter *row_to_tree(const FwRow *row);

static FwFilter *
comparison_to_tree(const FwRow *row)
{
  FwFilter *node;

  if (!row->value || (row->op == FW_OP_IN && !row->upper))
    return NULL;
  node = fw_filter_new(FW_FILTER_COMPARISON);
  node->term = row->term;
  node->term_spelling = row->spelling;
  node->op = row->op;
  node->value.text = g_strdup(row->value);
  node->upper.text = g_strdup(row->upper);
  return node;
}

static FwFilter *
group_to_tree(const FwRow *row)
{
  g_autoptr(FwFilter) group = fw_filter_new(row->kind);

  for (guint i = 0; i < row->children->len; i++) {
    FwFilter *child = row_to_tree(row->children->pdata[i]);

    if (child)
      g_ptr_array_add(group->children, child);
  }
  if (group->children->len == 0)
    return NULL;
  if (group->children->len == 1)
    return g_ptr_array_steal_index(group->children, 0);
  return g_steal_pointer(&group);
}

/* The tree is only good for printing, because its values have text and no numbers. Unfinished rows
 * are left out, and the result is NULL if that leaves nothing. */
static FwFilter *
row_to_tree(const FwRow *row)
{
  FwFilter *node = row->children ? group_to_tree(row) : comparison_to_tree(row);

  if (!node)
    return NULL;
  for (guint i = 0; i < row->negations; i++) {
    FwFilter *negation = fw_filter_new(FW_FILTER_NOT);

    g_ptr_array_add(negation->children, node);
    node = negation;
  }
  return node;
}

char *
fw_row_print(const FwRow *row)
{
  g_autoptr(FwFilter) tree = row_to_tree(row);

  return tree ? fw_filter_print(tree) : g_strdup("");
}

const FwPreset *
fw_presets(void)
{
  static const FwPreset presets[] = {
      {.name = N_("Slow loads"), .filter = "mem_op == load, weight > 100"},
      {.name = N_("RAM accesses"), .filter = "mem_lvl == ram"},
      {.name = N_("L1 misses"), .filter = "mem_lvl != l1, mem_lvl != na"},
      {.name = N_("Misses that no prefetcher hides"), .filter = "mem_lvl != l1, prefetched == 0"},
      {.name = N_("RAM accesses that no prefetcher hides"),
       .filter = "mem_lvl == ram, prefetched == 0"},
      {.name = N_("TLB misses"), .filter = "mem_dtlb == any_miss"},
      {.name = N_("Locked loads"), .filter = "mem_op == load, mem_lock == locked"},
      {.name = N_("Contended lines"), .filter = "mem_snoop == hitm"},
      {.name = N_("In the kernel"), .filter = "ip >= 0x8000000000000000"},
      {.name = N_("In user space"), .filter = "ip < 0x8000000000000000"},
      {.name = N_("Cut stacks"), .filter = "stack == \"[truncated]\""},
      {0},
  };

  return presets;
}
