/* Writes a filter's text, from a tree or from parts. */
#include "filter/filter.h"

#include "base/text.h"

/* From the loosest binding to the tightest. */
typedef enum { PRECEDENCE_COMMA, PRECEDENCE_OR, PRECEDENCE_AND, PRECEDENCE_OPERAND } Precedence;

static const struct {
  Precedence precedence;
  const char *separator; /* between its children */
} kinds[] = {
    [FW_FILTER_CLAUSES] = {.precedence = PRECEDENCE_COMMA, .separator = ", "},
    [FW_FILTER_ANY] = {.precedence = PRECEDENCE_OR, .separator = " || "},
    [FW_FILTER_ALL] = {.precedence = PRECEDENCE_AND, .separator = " && "},
    [FW_FILTER_NOT] = {.precedence = PRECEDENCE_OPERAND},
    [FW_FILTER_COMPARISON] = {.precedence = PRECEDENCE_OPERAND},
};

const char *
fw_op_spelling(FwOp op)
{
  static const char *const spellings[FW_N_OPS] = {
      [FW_OP_EQ] = "==", [FW_OP_NE] = "!=",  [FW_OP_LT] = "<",
      [FW_OP_LE] = "<=", [FW_OP_GT] = ">",   [FW_OP_GE] = ">=",
      [FW_OP_IN] = "in", [FW_OP_BITS] = "&", [FW_OP_GLOB] = "~",
  };

  return spellings[op];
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

static void
print_comparison(const FwFilter *node, GString *out)
{
  g_string_append_printf(out, "%s %s ", node->term_spelling, fw_op_spelling(node->op));
  if (node->term->kind == FW_KIND_TEXT) {
    g_autofree char *quoted = fw_filter_quote(node->value.text);

    g_string_append(out, quoted);
  } else {
    g_string_append(out, node->value.text);
  }
  if (node->op == FW_OP_IN) {
    /* A number such as "1." would run into the range's own dots. */
    if (g_str_has_suffix(node->value.text, "."))
      g_string_append_c(out, ' ');
    g_string_append_printf(out, "..%s", node->upper.text);
  }
}

static void
print_node(const FwFilter *node, GString *out)
{
  if (node->kind == FW_FILTER_COMPARISON) {
    print_comparison(node, out);
    return;
  }
  if (node->kind == FW_FILTER_NOT)
    g_string_append_c(out, '!');
  for (guint i = 0; i < node->children->len; i++) {
    const FwFilter *child = node->children->pdata[i];
    /* A child of equal precedence gets them too, or the parser would merge it into its parent. */
    gboolean needs_parentheses = kinds[child->kind].precedence <= kinds[node->kind].precedence;

    if (i > 0)
      g_string_append(out, kinds[node->kind].separator);
    if (needs_parentheses)
      g_string_append_c(out, '(');
    print_node(child, out);
    if (needs_parentheses)
      g_string_append_c(out, ')');
  }
}

char *
fw_filter_print(const FwFilter *filter)
{
  GString *out = g_string_new(NULL);

  print_node(filter, out);
  return g_string_free(out, FALSE);
}

char *
fw_filter_join(const char *first, const char *second)
{
  g_autofree char *left = g_strstrip(g_strdup(first ? first : ""));
  g_autofree char *right = g_strstrip(g_strdup(second ? second : ""));
  const char *separator = *left && *right ? ", " : "";

  return g_strconcat(left, separator, right, NULL);
}

char *
fw_filter_clause(const char *term, FwOp op, const char *text)
{
  g_autofree char *quoted = fw_filter_quote(text);

  return g_strdup_printf("%s %s %s", term, fw_op_spelling(op), quoted);
}
