#include "filter/rows.h"

FwRow *
fw_row_add(FwRow *group, FwFilterKind kind, const FwTerm *term)
{
  FwRow *row = g_memdup2(&(FwRow){group, kind}, sizeof *row);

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

void
fw_row_set_term(FwRow *row, const FwTerm *term)
{
  if (!row->term || row->term->kind != term->kind || row->term->values != term->values) {
    g_clear_pointer(&row->value, g_free);
    g_clear_pointer(&row->upper, g_free);
  }
  if (!fw_op_fits(row->op, term))
    row->op = FW_OP_EQ;
  row->term = term;
  row->spelling = term->name;
}

static const FwFilter *
inside_negations(const FwFilter *filter, guint *negations)
{
  for (*negations = 0; filter->kind == FW_FILTER_NOT; filter = filter->children->pdata[0])
    ++*negations;
  return filter;
}

static FwRow *
add_filter(FwRow *group, const FwFilter *outer)
{
  guint negations;
  const FwFilter *filter = inside_negations(outer, &negations);
  FwRow *row = fw_row_add(group, filter->kind, filter->term);

  row->negations = negations;
  row->spelling = filter->term_spelling;
  row->op = filter->op;
  row->value = g_strdup(filter->value.text);
  row->upper = g_strdup(filter->upper.text);
  for (guint i = 0; filter->children && i < filter->children->len; i++)
    add_filter(row, filter->children->pdata[i]);
  return row;
}

FwRow *
fw_rows_new(const FwFilter *filter)
{
  guint negations;
  FwRow *root;

  if (inside_negations(filter, &negations)->kind != FW_FILTER_COMPARISON)
    return add_filter(NULL, filter);
  root = fw_row_add(NULL, FW_FILTER_CLAUSES, NULL);
  add_filter(root, filter);
  return root;
}

static void
free_borrowing(gpointer data)
{
  FwFilter *node = data;

  g_clear_pointer(&node->children, g_ptr_array_unref);
  g_free(node);
}

static FwFilter *
new_group(FwFilterKind kind)
{
  return g_memdup2(&(FwFilter){kind, g_ptr_array_new_with_free_func(free_borrowing)},
                   sizeof(FwFilter));
}

/* A tree that is only good for printing, and borrows the row's text. NULL if it is unfinished. */
static FwFilter *
sketch(const FwRow *row)
{
  FwFilter *node = NULL;

  if (row->children) {
    FwFilter *group = new_group(row->kind);

    for (guint i = 0; i < row->children->len; i++)
      if ((node = sketch(row->children->pdata[i])))
        g_ptr_array_add(group->children, node);
    node = group->children->len > 1 ? group
           : group->children->len   ? g_ptr_array_steal_index(group->children, 0)
                                    : NULL;
    if (node != group)
      free_borrowing(group);
  } else if (row->value && (row->upper || row->op != FW_OP_IN)) {
    node = g_memdup2(
        &(FwFilter){row->kind, NULL, row->term, row->spelling, row->op, {row->value}, {row->upper}},
        sizeof *node);
  }
  for (guint i = 0; node && i < row->negations; i++) {
    FwFilter *negation = new_group(FW_FILTER_NOT);

    g_ptr_array_add(negation->children, node);
    node = negation;
  }
  return node;
}

char *
fw_row_print(const FwRow *row)
{
  FwFilter *node = sketch(row);
  char *text = node ? fw_filter_print(node) : g_strdup("");

  g_clear_pointer(&node, free_borrowing);
  return text;
}

const FwPreset *
fw_presets(void)
{
  static const FwPreset presets[] = {
      {N_("Slow loads"), "mem_op == load, weight > 100"},
      {N_("RAM accesses"), "mem_lvl == ram"},
      {N_("TLB misses"), "mem_dtlb == any_miss"},
      {N_("Locked loads"), "mem_op == load, mem_lock == locked"},
      {N_("Contended lines"), "mem_snoop == hitm"},
      {N_("In the kernel"), "ip >= 0x8000000000000000"},
      {N_("In user space"), "ip < 0x8000000000000000"},
      {N_("Cut stacks"), "stack == \"[truncated]\""},
      {NULL},
  };

  return presets;
}
