#include "filter/filter.h"

#include "base/text.h"

const char *
fw_op_spelling(FwOp op)
{
  static const char *const spellings[] = {"==", "!=", "<", "<=", ">", ">=", "in", "&", "~"};

  return spellings[op];
}

gboolean
fw_op_fits(FwOp op, const FwTerm *term)
{
  if (term->kind == FW_KIND_TEXT)
    return op == FW_OP_EQ || op == FW_OP_NE || op == FW_OP_GLOB;
  return op != FW_OP_GLOB;
}

char *
fw_filter_quote(const char *text)
{
  g_autoptr(GString) escaped = g_string_new(text);
  g_autofree char *printable = NULL;

  g_string_replace(escaped, "\\", "\\\\", 0);
  g_string_replace(escaped, "\"", "\\\"", 0);
  printable = fw_printable(escaped->str);
  return g_strconcat("\"", printable, "\"", NULL);
}

static int
binding(const FwFilter *node)
{
  return node->kind == FW_FILTER_CLAUSES ? 0
         : node->kind == FW_FILTER_ANY   ? 1
         : node->kind == FW_FILTER_ALL   ? 2
                                         : 3;
}

static void
print_node(const FwFilter *node, GString *out)
{
  static const char *const joints[] = {", ", " || ", " && ", ""};

  if (node->kind == FW_FILTER_COMPARISON) {
    g_autofree char *quoted =
        node->term->kind == FW_KIND_TEXT ? fw_filter_quote(node->value.text) : NULL;

    g_string_append_printf(out, "%s %s %s", node->term_spelling, fw_op_spelling(node->op),
                           quoted ? quoted : node->value.text);
    /* "1." would run into the range's own dots. */
    if (node->op == FW_OP_IN)
      g_string_append_printf(out, "%s..%s", g_str_has_suffix(node->value.text, ".") ? " " : "",
                             node->upper.text);
    return;
  }
  for (guint i = 0; i < node->children->len; i++) {
    const FwFilter *child = node->children->pdata[i];
    gboolean enclose = binding(child) <= binding(node);

    g_string_append(out, node->kind == FW_FILTER_NOT ? "!" : i ? joints[binding(node)] : "");
    g_string_append(out, enclose ? "(" : "");
    print_node(child, out);
    g_string_append(out, enclose ? ")" : "");
  }
}

char *
fw_filter_print(const FwFilter *filter)
{
  GString *out = g_string_new(NULL);

  print_node(filter, out);
  return g_string_free(out, FALSE);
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

char *
fw_filter_join(const char *first, const char *second)
{
  g_autofree char *a = g_strstrip(g_strdup(first ? first : ""));
  g_autofree char *b = g_strstrip(g_strdup(second ? second : ""));

  return g_strconcat(a, *a && *b ? ", " : "", b, NULL);
}

char *
fw_filter_clause(const char *term, FwOp op, const char *text)
{
  g_autofree char *quoted = fw_filter_quote(text);

  return g_strdup_printf("%s %s %s", term, fw_op_spelling(op), quoted);
}
