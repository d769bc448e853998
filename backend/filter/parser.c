/* Turns a filter's text into a tree, by recursive descent with one token of lookahead:
 *
 *     clauses    = any { "," any }
 *     any        = all { "||" all }
 *     all        = operand { "&&" operand }
 *     operand    = "!" operand | "(" clauses ")" | comparison
 *     comparison = term operator value | term "in" value ".." value | "changed"
 *
 * A group with one member is replaced by that member, so spare parentheses leave no trace.
 *
 * The privileged helper parses its callers' filters too. So the length of the text, the number of
 * comparisons and the depth of the recursion are all bounded, and the parser never backtracks.
 *
 * Parsing stops at the first error. The function that finds it fills in the parser's `error` and
 * `place`, and returns FALSE or NULL. Much of this file works out what the user probably meant. */
#include "base/text.h"
#include "filter/lexer.h"
#include "filter/number.h"
#include "system/cgroups.h"

typedef struct {
  FwLexer lexer;
  guint n_comparisons;
  GError *error;
  FwSpan place; /* of the error */
} Parser;

static FwFilter *parse_group(Parser *parser, FwFilterKind kind, guint depth);

static void
next_token(Parser *parser)
{
  fw_lexer_next(&parser->lexer, FALSE);
}

static const char *
token_text(const Parser *parser)
{
  return parser->lexer.text->str;
}

/* Reports an error at the current token. */
static void report(Parser *parser, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void
report(Parser *parser, const char *format, ...)
{
  va_list args;

  va_start(args, format);
  parser->error = g_error_new_valist(FW_ERROR, FW_ERROR_FILTER, format, args);
  va_end(args);
  parser->place = parser->lexer.span;
}

/* @suggestion may be NULL. */
static void
report_with_suggestion(Parser *parser, const char *message, const char *suggestion)
{
  if (!suggestion) {
    report(parser, "%s", message);
    return;
  }
  /* Translators: the first part is a whole sentence that says what is wrong. */
  report(parser, _("%s Did you mean “%s”?"), message, suggestion);
}

static void
report_expected(Parser *parser, const char *expected, const char *suggestion)
{
  g_autofree char *found = fw_printable(token_text(parser));
  g_autofree char *message = NULL;

  switch (parser->lexer.kind) {
  case FW_TOKEN_UNCLOSED_TEXT:
    report(parser, _("This text has no closing quote. End it with \"."));
    return;
  case FW_TOKEN_END:
    message = g_strdup_printf(_("Expected %s, but the filter ends here."), expected);
    break;
  case FW_TOKEN_TEXT:
    message = g_strdup_printf(_("Expected %s, but found text in quotes."), expected);
    break;
  default:
    message = g_strdup_printf(_("Expected %s, but found “%s”."), expected, found);
    break;
  }
  report_with_suggestion(parser, message, suggestion);
}

/* If the current token is an operator of another language, returns ours for it. Otherwise NULL. */
static const char *
suggest_operator(const Parser *parser)
{
  static const struct {
    const char *foreign, *ours;
  } operators[] = {
      {.foreign = "=", .ours = "=="},   {.foreign = "is", .ours = "=="},
      {.foreign = "and", .ours = "&&"}, {.foreign = "&", .ours = "&&"},
      {.foreign = "or", .ours = "||"},  {.foreign = "|", .ours = "||"},
      {.foreign = "not", .ours = "!"},  {.foreign = ";", .ours = ","},
      {.foreign = "like", .ours = "~"}, {.foreign = "contains", .ours = "~"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(operators); i++)
    if (g_ascii_strcasecmp(token_text(parser), operators[i].foreign) == 0)
      return operators[i].ours;
  return NULL;
}

/* The term that @word is most likely a slip for, or NULL. */
static const char *
suggest_term(const char *word)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(64, NULL, TRUE);

  for (const FwTerm *term = fw_terms(); term->name; term++) {
    g_ptr_array_add(names, (gpointer)term->name);
    for (guint i = 0; term->aliases[i]; i++)
      g_ptr_array_add(names, (gpointer)term->aliases[i]);
  }
  return fw_nearest_word(word, (const char *const *)names->pdata);
}

static void
report_unknown_term(Parser *parser)
{
  const char *word = token_text(parser);
  const char *suggestion = suggest_operator(parser);
  g_autofree char *message = NULL;

  if (!suggestion)
    suggestion = suggest_term(word);
  if (suggestion)
    message = g_strdup_printf(_("“%s” is not a term."), word);
  else
    message = g_strdup_printf(
        _("“%s” is not a term. Expected one such as comm, symbol, stack, pid or time."), word);
  report_with_suggestion(parser, message, suggestion);
}

static gboolean
parse_term(Parser *parser, FwFilter *node)
{
  if (parser->lexer.kind != FW_TOKEN_WORD) {
    report_expected(parser, _("a term such as pid or symbol"), NULL);
    return FALSE;
  }
  node->term = fw_term_find(token_text(parser), &node->term_spelling);
  if (!node->term) {
    report_unknown_term(parser);
    return FALSE;
  }
  next_token(parser);
  return TRUE;
}

static void
report_bad_operator(Parser *parser, const FwTerm *term)
{
  g_autoptr(GString) fitting = g_string_new(NULL);
  g_autofree char *expected = NULL;
  const char *suggestion = NULL;

  for (FwOp op = 0; op < FW_N_OPS; op++) {
    if (!fw_op_fits(op, term))
      continue;
    if (fitting->len > 0)
      g_string_append_c(fitting, ' ');
    g_string_append(fitting, fw_op_spelling(op));
  }
  expected = g_strdup_printf(_("an operator for %s (%s)"), term->name, fitting->str);
  if (parser->lexer.kind != FW_TOKEN_OP)
    suggestion = suggest_operator(parser);
  report_expected(parser, expected, suggestion);
}

static gboolean
parse_operator(Parser *parser, FwFilter *node)
{
  FwLexer *lexer = &parser->lexer;
  gboolean is_in =
      lexer->kind == FW_TOKEN_WORD && g_ascii_strcasecmp(token_text(parser), "in") == 0;
  gboolean is_operator = is_in || lexer->kind == FW_TOKEN_OP;
  gboolean expects_path = node->term->field == FW_FIELD_CGROUP;

  node->op = is_in ? FW_OP_IN : lexer->op;
  if (!is_operator || !fw_op_fits(node->op, node->term)) {
    report_bad_operator(parser, node->term);
    return FALSE;
  }
  fw_lexer_next(lexer, expects_path);
  return TRUE;
}

static void
report_unquoted_text(Parser *parser)
{
  const char *rest = parser->lexer.source + parser->lexer.span.start;
  g_autofree char *bare = g_strndup(rest, strcspn(rest, " \t\r\n,()|&"));
  g_autofree char *quoted = *bare ? fw_filter_quote(bare) : NULL;

  report_expected(parser, _("text in double quotes"), quoted);
}

static gboolean
parse_text(Parser *parser, const FwFilter *node, FwLiteral *literal)
{
  gboolean is_cgroup = node->term->field == FW_FIELD_CGROUP;
  gboolean is_bare_path = is_cgroup && parser->lexer.kind == FW_TOKEN_WORD;

  if (parser->lexer.kind != FW_TOKEN_TEXT && !is_bare_path) {
    report_unquoted_text(parser);
    return FALSE;
  }
  if (is_cgroup && node->op != FW_OP_GLOB)
    literal->text = fw_cgroup_normalise(token_text(parser));
  else
    literal->text = g_strdup(token_text(parser));
  next_token(parser);
  return TRUE;
}

static void
report_unknown_value(Parser *parser, const FwTerm *term)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(16, NULL, TRUE);
  g_autofree char *list = NULL;
  g_autofree char *expected = NULL;
  const char *suggestion = NULL;

  for (const FwNamedValue *value = term->values; value->name; value++)
    if (!value->is_alias)
      g_ptr_array_add(names, (gpointer)value->name);
  list = g_strjoinv(" ", (char **)names->pdata);
  expected = g_strdup_printf(_("a value of %s (%s)"), term->name, list);
  if (parser->lexer.kind != FW_TOKEN_END)
    suggestion = fw_nearest_word(token_text(parser), (const char *const *)names->pdata);
  report_expected(parser, expected, suggestion);
}

/* The current token must be a word. */
static gboolean
parse_number(Parser *parser, const FwTerm *term, FwLiteral *literal)
{
  gboolean is_hex = strpbrk(token_text(parser), "xX") != NULL;

  literal->text = g_strdup(token_text(parser));
  parser->place = parser->lexer.span;
  next_token(parser);

  /* A unit may follow after a space, as in "2 MiB". After hex, "B" would turn into a digit. */
  if (!is_hex && parser->lexer.kind == FW_TOKEN_WORD && fw_is_unit(token_text(parser))) {
    g_autofree char *digits = literal->text;

    literal->text = g_strconcat(digits, token_text(parser), NULL);
    parser->place.end = parser->lexer.span.end;
    next_token(parser);
  }

  if (!fw_literal_read_number(literal, term, &parser->error))
    return FALSE;
  if (term->field == FW_FIELD_MEM_REMOTE && literal->number > 1)
    return fw_fail(&parser->error, FW_ERROR_FILTER,
                   _("mem_remote is one bit. Expected 0, 1, remote or na."));
  return TRUE;
}

static gboolean
parse_value(Parser *parser, const FwFilter *node, FwLiteral *literal)
{
  const FwTerm *term = node->term;
  gboolean is_word = parser->lexer.kind == FW_TOKEN_WORD;
  gboolean starts_with_digit = is_word && g_ascii_isdigit(token_text(parser)[0]);
  const FwNamedValue *named;

  if (term->kind == FW_KIND_TEXT)
    return parse_text(parser, node, literal);

  named = is_word ? fw_term_find_value(term, token_text(parser)) : NULL;
  if (named) {
    literal->text = g_strdup(named->name);
    literal->number = named->value;
    next_token(parser);
    return TRUE;
  }
  if (term->values && !starts_with_digit) {
    report_unknown_value(parser, term);
    return FALSE;
  }
  if (!is_word) {
    report_expected(parser, _("a number"), NULL);
    return FALSE;
  }
  return parse_number(parser, term, literal);
}

static gboolean
parse_range(Parser *parser, FwFilter *node)
{
  FwLiteral *low = &node->value, *high = &node->upper;
  guint start = parser->lexer.span.start;

  if (!parse_value(parser, node, low))
    return FALSE;
  if (parser->lexer.kind != FW_TOKEN_RANGE) {
    report_expected(parser, _("“..” and the end of the range"), NULL);
    return FALSE;
  }
  next_token(parser);
  if (!parse_value(parser, node, high))
    return FALSE;

  parser->place = (FwSpan){.start = start, .end = parser->lexer.span.start};
  /* A time with a unit counts from the start, and one without is a reading of the perf clock. Only
   * a 0 at the low end can go with either. */
  if (node->term->kind == FW_KIND_TIME && low->is_duration != high->is_duration && low->number != 0)
    return fw_fail(&parser->error, FW_ERROR_FILTER,
                   _("Only one end of this range has a unit. Give both one, as in 1s..2s."));
  if (high->number < low->number)
    return fw_fail(&parser->error, FW_ERROR_FILTER,
                   _("This range ends before it starts. Did you mean “%s..%s”?"), high->text,
                   low->text);
  return TRUE;
}

/* Parses what follows the term of @node. */
static gboolean
parse_condition(Parser *parser, FwFilter *node)
{
  gboolean may_be_operator =
      parser->lexer.kind == FW_TOKEN_OP || parser->lexer.kind == FW_TOKEN_WORD;

  /* A bare `changed` is short for `changed == true`. */
  if (fw_term_is_truth(node->term) && !may_be_operator) {
    node->op = FW_OP_EQ;
    node->value = (FwLiteral){.text = g_strdup("true"), .number = 1};
    return TRUE;
  }
  if (!parse_operator(parser, node))
    return FALSE;
  if (node->op == FW_OP_IN)
    return parse_range(parser, node);
  return parse_value(parser, node, &node->value);
}

static FwFilter *
parse_comparison(Parser *parser)
{
  g_autoptr(FwFilter) node = fw_filter_new(FW_FILTER_COMPARISON);

  parser->n_comparisons++;
  if (parser->n_comparisons > FW_FILTER_MAX_COMPARISONS) {
    report(parser, _("A filter can have %d comparisons. Merge some into ranges or globs."),
           FW_FILTER_MAX_COMPARISONS);
    return NULL;
  }
  if (!parse_term(parser, node) || !parse_condition(parser, node))
    return NULL;
  return g_steal_pointer(&node);
}

static FwFilter *parse_operand(Parser *parser, guint depth);

static FwFilter *
parse_negation(Parser *parser, guint depth)
{
  FwFilter *operand, *negation;

  next_token(parser);
  /* Every negation is printed as "!(", so that counts as one level. Otherwise a filter that is just
   * shallow enough could be too deep once it is printed. */
  if (parser->lexer.kind != FW_TOKEN_OPEN)
    depth++;
  operand = parse_operand(parser, depth);
  if (!operand)
    return NULL;
  negation = fw_filter_new(FW_FILTER_NOT);
  g_ptr_array_add(negation->children, operand);
  return negation;
}

static FwFilter *
parse_parentheses(Parser *parser, guint depth)
{
  g_autoptr(FwFilter) inner = NULL;

  next_token(parser);
  inner = parse_group(parser, FW_FILTER_CLAUSES, depth + 1);
  if (!inner)
    return NULL;
  if (parser->lexer.kind != FW_TOKEN_CLOSE) {
    report_expected(parser, _("“)”"), suggest_operator(parser));
    return NULL;
  }
  next_token(parser);
  return g_steal_pointer(&inner);
}

static FwFilter *
parse_operand(Parser *parser, guint depth)
{
  FwTokenKind first = parser->lexer.kind;

  if (first != FW_TOKEN_NOT && first != FW_TOKEN_OPEN)
    return parse_comparison(parser);
  if (depth >= FW_FILTER_MAX_DEPTH) {
    report(parser, _("A filter can nest %d deep. Remove some parentheses or negations."),
           FW_FILTER_MAX_DEPTH);
    return NULL;
  }
  if (first == FW_TOKEN_NOT)
    return parse_negation(parser, depth);
  return parse_parentheses(parser, depth);
}

/* Parses one member of a group of @kind, which is whatever binds next more tightly. */
static FwFilter *
parse_member(Parser *parser, FwFilterKind kind, guint depth)
{
  switch (kind) {
  case FW_FILTER_CLAUSES:
    return parse_group(parser, FW_FILTER_ANY, depth);
  case FW_FILTER_ANY:
    return parse_group(parser, FW_FILTER_ALL, depth);
  default:
    return parse_operand(parser, depth);
  }
}

static FwFilter *
parse_group(Parser *parser, FwFilterKind kind, guint depth)
{
  static const FwTokenKind separators[] = {
      [FW_FILTER_CLAUSES] = FW_TOKEN_COMMA,
      [FW_FILTER_ANY] = FW_TOKEN_OR,
      [FW_FILTER_ALL] = FW_TOKEN_AND,
  };
  g_autoptr(FwFilter) group = fw_filter_new(kind);

  for (;;) {
    FwFilter *member = parse_member(parser, kind, depth);

    if (!member)
      return NULL;
    g_ptr_array_add(group->children, member);
    if (parser->lexer.kind != separators[kind])
      break;
    next_token(parser);
  }
  if (group->children->len == 1)
    return g_ptr_array_steal_index(group->children, 0);
  return g_steal_pointer(&group);
}

static FwFilter *
parse_whole_text(Parser *parser)
{
  const char *text = parser->lexer.source;
  const char *invalid;
  g_autoptr(FwFilter) filter = NULL;

  if (strnlen(text, FW_FILTER_MAX_BYTES + 1) > FW_FILTER_MAX_BYTES)
    return fw_fail_null(&parser->error, FW_ERROR_FILTER,
                        _("A filter can be %d bytes long. Shorten it with ranges or globs."),
                        FW_FILTER_MAX_BYTES);
  if (!g_utf8_validate(text, -1, &invalid)) {
    parser->place = (FwSpan){.start = invalid - text, .end = invalid - text};
    return fw_fail_null(
        &parser->error, FW_ERROR_FILTER,
        _("This is not UTF-8 text. Type the character again, or match it with ~ and *."));
  }

  next_token(parser);
  if (parser->lexer.kind == FW_TOKEN_END)
    return fw_filter_new(FW_FILTER_CLAUSES);
  filter = parse_group(parser, FW_FILTER_CLAUSES, 0);
  if (!filter)
    return NULL;
  if (parser->lexer.kind != FW_TOKEN_END) {
    report_expected(parser, _("“,”, “&&”, “||” or the end"), suggest_operator(parser));
    return NULL;
  }
  return g_steal_pointer(&filter);
}

/* Starts the message of @error with the line and the column of the byte @offset of @text. */
static void
prefix_position(GError **error, const char *text, guint offset)
{
  guint line = 1, line_start = 0;
  glong column;

  for (guint i = 0; i < offset; i++) {
    if (text[i] == '\n') {
      line++;
      line_start = i + 1;
    }
  }
  column = g_utf8_strlen(text + line_start, offset - line_start) + 1;
  if (line > 1)
    g_prefix_error(error, _("Filter, line %u, column %ld: "), line, column);
  else
    g_prefix_error(error, _("Filter, column %ld: "), column);
}

FwFilter *
fw_filter_parse(const char *text, FwSpan *place, GError **error)
{
  g_autoptr(GString) token = g_string_new(NULL);
  Parser parser = {.lexer = {.source = text, .text = token}};
  FwFilter *filter = parse_whole_text(&parser);

  if (filter)
    return filter;
  if (place)
    *place = parser.place;
  prefix_position(&parser.error, text, parser.place.start);
  g_propagate_error(error, parser.error);
  return NULL;
}
