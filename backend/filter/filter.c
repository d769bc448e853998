/* The nodes of a filter's tree, and questions about a tree. */
#include "filter/filter.h"

FwFilter *
fw_filter_new(FwFilterKind kind)
{
  FwFilter *node = g_atomic_rc_box_new0(FwFilter);

  node->kind = kind;
  if (kind != FW_FILTER_COMPARISON)
    node->children = g_ptr_array_new_with_free_func((GDestroyNotify)fw_filter_free);
  return node;
}

FwFilter *
fw_filter_ref(const FwFilter *filter)
{
  return g_atomic_rc_box_acquire((FwFilter *)filter);
}

static void
clear_node(gpointer data)
{
  FwFilter *node = data;

  g_clear_pointer(&node->children, g_ptr_array_unref);
  g_free(node->value.text);
  g_free(node->upper.text);
}

void
fw_filter_free(FwFilter *filter)
{
  g_atomic_rc_box_release_full(filter, clear_node);
}

gboolean
fw_op_fits(FwOp op, const FwTerm *term)
{
  if (term->kind == FW_KIND_TEXT)
    return op == FW_OP_EQ || op == FW_OP_NE || op == FW_OP_GLOB;
  return op != FW_OP_GLOB;
}

GPtrArray *
fw_filter_clauses(const FwFilter *filter)
{
  GPtrArray *clauses = g_ptr_array_new();

  if (filter->kind == FW_FILTER_CLAUSES || filter->kind == FW_FILTER_ALL)
    g_ptr_array_extend(clauses, filter->children, NULL, NULL);
  else
    g_ptr_array_add(clauses, (gpointer)filter);
  return clauses;
}

FwFields
fw_filter_fields(const FwFilter *filter)
{
  FwFields fields = 0;

  if (filter->kind == FW_FILTER_COMPARISON)
    return 1ULL << filter->term->field;
  for (guint i = 0; i < filter->children->len; i++)
    fields |= fw_filter_fields(filter->children->pdata[i]);
  return fields;
}
