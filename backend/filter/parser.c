#include "base/text.h"
#include "filter/lexer.h"
#include "filter/number.h"
#include "system/cgroups.h"

typedef struct {
  FwLexer lexer;
  guint n_comparisons;
  GError *error;
  FwSpan place;
} Parser;

static FwFilter *parse_group(Parser *parser, FwFilterKind kind, guint depth);

static FwFilter *
new_node(FwFilterKind kind)
{
  FwFilter *node = g_atomic_rc_box_new0(FwFilter);

  node->kind = kind;
  if (kind != FW_FILTER_COMPARISON)
    node->children = g_ptr_array_new_with_free_func((GDestroyNotify)fw_filter_free);
  return node;
}

static void
clear_node(gpointer data)
{
  FwFilter *filter = data;

  g_clear_pointer(&filter->children, g_ptr_array_unref);
  g_free(filter->value.text);
  g_free(filter->upper.text);
}

FwFilter *
fw_filter_ref(const FwFilter *filter)
{
  return g_atomic_rc_box_acquire((FwFilter *)filter);
}

void
fw_filter_free(FwFilter *filter)
{
  g_atomic_rc_box_release_full(filter, clear_node);
}

/* Blames the current token. */
#define fail(parser, ...)                                                                          \
  ((parser)->place = (parser)->lexer.span, fw_fail(&(parser)->error, FW_ERROR_FILTER, __VA_ARGS__))

/* What people bring along from other languages, and our word for it. */
static const char *
replacement_for(const char *token)
{
  static const char *const habits[][2] = {
      {"=", "=="}, {"is", "=="}, {"and", "&&"}, {"&", "&&"},   {"or", "||"},
      {"|", "||"}, {"not", "!"}, {";", ","},    {"like", "~"}, {"contains", "~"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(habits); i++)
    if (g_ascii_strcasecmp(token, habits[i][0]) == 0)
      return habits[i][1];
  return NULL;
}

static gboolean
fail_suggesting(Parser *parser, const char *message, const char *suggestion)
{
  if (!suggestion)
    return fail(parser, "%s", message);
  /* Translators: the first part is a whole sentence that says what is wrong. */
  return fail(parser, _("%s Did you mean “%s”?"), message, suggestion);
}

static gboolean
fail_expected(Parser *parser, const char *expected, const char *suggestion)
{
  g_autofree char *found = fw_printable(parser->lexer.text->str);
  g_autofree char *message = NULL;

  if (parser->lexer.kind == FW_TOKEN_UNCLOSED_TEXT)
    return fail(parser, _("This text has no closing quote. End it with \"."));
  if (parser->lexer.kind == FW_TOKEN_END)
    message = g_strdup_printf(_("Expected %s, but the filter ends here."), expected);
  else if (parser->lexer.kind == FW_TOKEN_TEXT)
    message = g_strdup_printf(_("Expected %s, but found text in quotes."), expected);
  else
    message = g_strdup_printf(_("Expected %s, but found “%s”."), expected, found);
  return fail_suggesting(parser, message, suggestion);
}

static gboolean
parse_term(Parser *parser, FwFilter *node)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(64, NULL, TRUE);
  const char *word = parser->lexer.text->str;
  g_autofree char *message = NULL;
  const char *suggestion;

  if (parser->lexer.kind != FW_TOKEN_WORD)
    return fail_expected(parser, _("a term such as pid or symbol"), NULL);
  node->term = fw_term_find(word, &node->term_spelling);
  if (node->term)
    return TRUE;
  for (const FwTerm *term = fw_terms(); term->name; term++) {
    g_ptr_array_add(names, (gpointer)term->name);
    for (guint i = 0; term->aliases[i]; i++)
      g_ptr_array_add(names, (gpointer)term->aliases[i]);
  }
  suggestion = replacement_for(word);
  if (!suggestion)
    suggestion = fw_nearest_word(word, (const char *const *)names->pdata);
  message = g_strdup_printf(
      suggestion ? _("“%s” is not a term.")
                 : _("“%s” is not a term. Expected one such as comm, symbol, stack, pid or time."),
      word);
  return fail_suggesting(parser, message, suggestion);
}

static gboolean
parse_operator(Parser *parser, FwFilter *node)
{
  const FwLexer *lexer = &parser->lexer;
  gboolean is_in = lexer->kind == FW_TOKEN_WORD && g_ascii_strcasecmp(lexer->text->str, "in") == 0;
  g_autoptr(GString) fitting = g_string_new(NULL);
  g_autofree char *expected = NULL;

  node->op = is_in ? FW_OP_IN : lexer->op;
  if ((is_in || lexer->kind == FW_TOKEN_OP) && fw_op_fits(node->op, node->term))
    return TRUE;
  for (FwOp op = 0; op < FW_N_OPS; op++)
    if (fw_op_fits(op, node->term))
      g_string_append_printf(fitting, "%s%s", op ? " " : "", fw_op_spelling(op));
  expected = g_strdup_printf(_("an operator for %s (%s)"), node->term->name, fitting->str);
  return fail_expected(parser, expected,
                       lexer->kind == FW_TOKEN_OP ? NULL : replacement_for(lexer->text->str));
}

static gboolean
parse_text(Parser *parser, const FwFilter *node, FwLiteral *literal)
{
  const FwLexer *lexer = &parser->lexer;
  gboolean is_cgroup = node->term->field == FW_FIELD_CGROUP;

  if (lexer->kind != FW_TOKEN_TEXT && !(is_cgroup && lexer->kind == FW_TOKEN_WORD)) {
    const char *rest = lexer->source + lexer->span.start;
    g_autofree char *bare = g_strndup(rest, strcspn(rest, " \t\r\n,()|&"));
    g_autofree char *quoted = *bare ? fw_filter_quote(bare) : NULL;

    return fail_expected(parser, _("text in double quotes"), quoted);
  }
  literal->text = is_cgroup && node->op != FW_OP_GLOB ? fw_cgroup_normalise(lexer->text->str)
                                                      : g_strdup(lexer->text->str);
  fw_lexer_next(&parser->lexer, FALSE);
  return TRUE;
}

static gboolean
fail_named_value(Parser *parser, const FwTerm *term)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(16, NULL, TRUE);
  g_autofree char *list = NULL;
  g_autofree char *expected = NULL;

  for (const FwNamedValue *value = term->values; value->name; value++)
    if (!value->is_alias)
      g_ptr_array_add(names, (gpointer)value->name);
  list = g_strjoinv(" ", (char **)names->pdata);
  expected = g_strdup_printf(_("a value of %s (%s)"), term->name, list);
  return fail_expected(
      parser, expected,
      parser->lexer.kind == FW_TOKEN_END
          ? NULL
          : fw_nearest_word(parser->lexer.text->str, (const char *const *)names->pdata));
}

static gboolean
parse_literal(Parser *parser, const FwFilter *node, FwLiteral *literal)
{
  FwLexer *lexer = &parser->lexer;
  const FwTerm *term = node->term;
  const FwNamedValue *named;

  if (term->kind == FW_KIND_TEXT)
    return parse_text(parser, node, literal);
  named = lexer->kind == FW_TOKEN_WORD ? fw_term_find_value(term, lexer->text->str) : NULL;
  if (named) {
    literal->text = g_strdup(named->name);
    literal->number = named->value;
    fw_lexer_next(lexer, FALSE);
    return TRUE;
  }
  if (term->values && (lexer->kind != FW_TOKEN_WORD || !g_ascii_isdigit(lexer->text->str[0])))
    return fail_named_value(parser, term);
  if (lexer->kind != FW_TOKEN_WORD)
    return fail_expected(parser, _("a number"), NULL);

  literal->text = g_strdup(lexer->text->str);
  parser->place = lexer->span;
  fw_lexer_next(lexer, FALSE);
  if (lexer->kind == FW_TOKEN_WORD && fw_is_unit(lexer->text->str) &&
      !strpbrk(literal->text, "xX")) {
    g_autofree char *digits = literal->text;

    literal->text = g_strconcat(digits, lexer->text->str, NULL);
    parser->place.end = lexer->span.end;
    fw_lexer_next(lexer, FALSE);
  }
  if (!fw_literal_read_number(literal, term, &parser->error))
    return FALSE;
  if (term->field == FW_FIELD_MEM_REMOTE && literal->number > 1)
    return fw_fail(&parser->error, FW_ERROR_FILTER,
                   _("mem_remote is one bit. Expected 0, 1, remote or na."));
  return TRUE;
}

static gboolean
parse_range(Parser *parser, FwFilter *node, guint start)
{
  const FwLiteral *low = &node->value, *high = &node->upper;

  if (parser->lexer.kind != FW_TOKEN_RANGE)
    return fail_expected(parser, _("“..” and the end of the range"), NULL);
  fw_lexer_next(&parser->lexer, FALSE);
  if (!parse_literal(parser, node, &node->upper))
    return FALSE;
  parser->place = (FwSpan){start, parser->lexer.span.start};
  if (node->term->kind == FW_KIND_TIME && low->is_duration != high->is_duration && low->number != 0)
    return fw_fail(&parser->error, FW_ERROR_FILTER,
                   _("Only one end of this range has a unit. Give both one, as in 1s..2s."));
  if (high->number < low->number)
    return fw_fail(&parser->error, FW_ERROR_FILTER,
                   _("This range ends before it starts. Did you mean “%s..%s”?"), high->text,
                   low->text);
  return TRUE;
}

static FwFilter *
parse_comparison(Parser *parser)
{
  g_autoptr(FwFilter) node = new_node(FW_FILTER_COMPARISON);
  guint start;

  if (++parser->n_comparisons > FW_FILTER_MAX_COMPARISONS) {
    (void)fail(parser, _("A filter can have %d comparisons. Merge some into ranges or globs."),
               FW_FILTER_MAX_COMPARISONS);
    return NULL;
  }
  if (!parse_term(parser, node) || !node->term)
    return NULL;
  fw_lexer_next(&parser->lexer, FALSE);
  if (node->term->field == FW_FIELD_CHANGED && parser->lexer.kind != FW_TOKEN_OP &&
      parser->lexer.kind != FW_TOKEN_WORD) {
    node->value = (FwLiteral){g_strdup("true"), 1};
    return g_steal_pointer(&node);
  }
  if (!parse_operator(parser, node))
    return NULL;
  fw_lexer_next(&parser->lexer, node->term->field == FW_FIELD_CGROUP);
  start = parser->lexer.span.start;
  if (!parse_literal(parser, node, &node->value) ||
      (node->op == FW_OP_IN && !parse_range(parser, node, start)))
    return NULL;
  return g_steal_pointer(&node);
}

static FwFilter *
parse_operand(Parser *parser, guint depth)
{
  FwTokenKind opener = parser->lexer.kind;
  g_autoptr(FwFilter) inner = NULL;
  FwFilter *negation;

  if (opener != FW_TOKEN_NOT && opener != FW_TOKEN_OPEN)
    return parse_comparison(parser);
  if (depth >= FW_FILTER_MAX_DEPTH) {
    (void)fail(parser, _("A filter can nest %d deep. Remove some parentheses or negations."),
               FW_FILTER_MAX_DEPTH);
    return NULL;
  }
  fw_lexer_next(&parser->lexer, FALSE);
  if (opener == FW_TOKEN_NOT) {
    /* "!(" is one level: it is how every negation is printed. */
    inner = parse_operand(parser, depth + (parser->lexer.kind != FW_TOKEN_OPEN));
    if (!inner)
      return NULL;
    negation = new_node(FW_FILTER_NOT);
    g_ptr_array_add(negation->children, g_steal_pointer(&inner));
    return negation;
  }
  inner = parse_group(parser, FW_FILTER_CLAUSES, depth + 1);
  if (!inner)
    return NULL;
  if (parser->lexer.kind != FW_TOKEN_CLOSE) {
    fail_expected(parser, _("“)”"), replacement_for(parser->lexer.text->str));
    return NULL;
  }
  fw_lexer_next(&parser->lexer, FALSE);
  return g_steal_pointer(&inner);
}

static FwFilter *
parse_group(Parser *parser, FwFilterKind kind, guint depth)
{
  FwTokenKind joint = kind == FW_FILTER_CLAUSES ? FW_TOKEN_COMMA
                      : kind == FW_FILTER_ANY   ? FW_TOKEN_OR
                                                : FW_TOKEN_AND;
  g_autoptr(FwFilter) group = new_node(kind);

  for (;;) {
    FwFilter *child =
        kind == FW_FILTER_ALL
            ? parse_operand(parser, depth)
            : parse_group(parser, kind == FW_FILTER_CLAUSES ? FW_FILTER_ANY : FW_FILTER_ALL, depth);

    if (!child)
      return NULL;
    g_ptr_array_add(group->children, child);
    if (parser->lexer.kind != joint)
      break;
    fw_lexer_next(&parser->lexer, FALSE);
  }
  return group->children->len == 1 ? g_ptr_array_steal_index(group->children, 0)
                                   : g_steal_pointer(&group);
}

static FwFilter *
parse_all(Parser *parser)
{
  const char *text = parser->lexer.source, *bad;
  g_autoptr(FwFilter) filter = NULL;

  if (strnlen(text, FW_FILTER_MAX_BYTES + 1) > FW_FILTER_MAX_BYTES)
    return fw_fail_null(&parser->error, FW_ERROR_FILTER,
                        _("A filter can be %d bytes long. Shorten it with ranges or globs."),
                        FW_FILTER_MAX_BYTES);
  if (!g_utf8_validate(text, -1, &bad)) {
    parser->place = (FwSpan){bad - text, bad - text};
    return fw_fail_null(
        &parser->error, FW_ERROR_FILTER,
        _("This is not UTF-8 text. Type the character again, or match it with ~ and *."));
  }
  fw_lexer_next(&parser->lexer, FALSE);
  if (parser->lexer.kind == FW_TOKEN_END)
    return new_node(FW_FILTER_CLAUSES);
  filter = parse_group(parser, FW_FILTER_CLAUSES, 0);
  if (filter && parser->lexer.kind != FW_TOKEN_END) {
    fail_expected(parser, _("“,”, “&&”, “||” or the end"),
                  replacement_for(parser->lexer.text->str));
    return NULL;
  }
  return g_steal_pointer(&filter);
}

/* The start of the line that holds @at. */
static const char *
line_start(const char *text, const char *at)
{
  while (at > text && at[-1] != '\n')
    at--;
  return at;
}

FwFilter *
fw_filter_parse(const char *text, FwSpan *place, GError **error)
{
  g_autoptr(GString) token = g_string_new(NULL);
  Parser parser = {.lexer = {.source = text, .text = token}};
  FwFilter *filter = parse_all(&parser);
  const char *at = text + parser.place.start, *line = line_start(text, at);
  glong column = g_utf8_strlen(line, at - line) + 1;
  guint line_number = 1;

  if (filter)
    return filter;
  for (const char *p = text; p < line; p++)
    line_number += *p == '\n';
  if (place)
    *place = parser.place;
  if (line_number > 1)
    g_propagate_prefixed_error(error, parser.error, _("Filter, line %u, column %ld: "), line_number,
                               column);
  else
    g_propagate_prefixed_error(error, parser.error, _("Filter, column %ld: "), column);
  return NULL;
}

/* Up to 60 characters from the start or the end of a stretch of one line. */
static char *
excerpt(const char *start, gsize length, gboolean from_end)
{
  g_autofree char *valid = g_strdelimit(g_utf8_make_valid(start, (gssize)length), "\t\r", ' ');
  glong total = g_utf8_strlen(valid, -1), kept = MIN(total, 60);
  g_autofree char *part =
      g_utf8_substring(valid, from_end ? total - kept : 0, from_end ? total : kept);

  return fw_printable(part);
}

FwFilter *
fw_filter_parse_marked(const char *text, GError **error)
{
  g_autoptr(GError) plain = NULL;
  FwSpan place = {0};
  FwFilter *filter = fw_filter_parse(text, &place, &plain);

  if (!filter) {
    const char *at = text + place.start, *line = line_start(text, at);
    g_autofree char *before = excerpt(line, at - line, TRUE);
    g_autofree char *after = excerpt(at, strcspn(at, "\n"), FALSE);
    glong width = MIN(g_utf8_strlen(at, place.end - place.start), g_utf8_strlen(after, -1));
    g_autofree char *marker = g_strnfill(MAX(width, 1), '^');

    g_set_error(error, FW_ERROR, FW_ERROR_FILTER, "%s\n  %s%s\n  %*s%s", plain->message, before,
                after, (int)g_utf8_strlen(before, -1), "", marker);
  }
  return filter;
}
