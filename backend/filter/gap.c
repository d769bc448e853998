/* The parser stops at the first mistake, and a filter that is being typed nearly always has one. So
 * this reads the tokens before the cursor with a much looser grammar: a comparison is a term, an
 * operator and a value, and any punctuation between comparisons starts the next one. The token that
 * touches the cursor is the one being typed, and the tokens before it say what it is to be. */
#include "filter/gap.h"

#include "filter/lexer.h"

static gboolean
starts_comparison(FwTokenKind kind)
{
  return kind == FW_TOKEN_COMMA || kind == FW_TOKEN_AND || kind == FW_TOKEN_OR ||
         kind == FW_TOKEN_OPEN || kind == FW_TOKEN_NOT;
}

static gboolean
is_quoted(FwTokenKind kind)
{
  return kind == FW_TOKEN_TEXT || kind == FW_TOKEN_UNCLOSED_TEXT;
}

static gboolean
is_in_operator(const FwLexer *lexer)
{
  return lexer->kind == FW_TOKEN_WORD && g_ascii_strcasecmp(lexer->text->str, "in") == 0;
}

static gboolean
expects_path(const FwGap *gap)
{
  return gap->kind == FW_GAP_VALUE && gap->term->field == FW_FIELD_CGROUP;
}

/* A name such as std::sort is many tokens if it has no quotes yet. It reaches to the cursor. */
static gboolean
starts_bare_name(const FwGap *gap, const FwLexer *lexer)
{
  if (is_quoted(lexer->kind) || starts_comparison(lexer->kind))
    return FALSE;
  if (strpbrk(lexer->source + lexer->span.start, " ,&|"))
    return FALSE;
  if (gap->kind == FW_GAP_TERM)
    return !fw_term_find(lexer->text->str, NULL);
  return gap->kind == FW_GAP_VALUE && gap->term->kind == FW_KIND_TEXT;
}

/* Whether more keys could continue the token, which ends at the cursor. */
static gboolean
is_unfinished(const FwGap *gap, const FwLexer *lexer)
{
  /* These are the beginnings of == and !=. */
  if (gap->kind == FW_GAP_OPERATOR &&
      (lexer->kind == FW_TOKEN_OTHER || lexer->kind == FW_TOKEN_NOT))
    return TRUE;
  return lexer->kind == FW_TOKEN_WORD || lexer->kind == FW_TOKEN_UNCLOSED_TEXT;
}

/* Moves @gap past a finished token. */
static void
pass_token(FwGap *gap, const FwLexer *lexer)
{
  FwGapKind before = gap->kind;

  gap->kind = FW_GAP_NOTHING;
  if (starts_comparison(lexer->kind)) {
    gap->kind = FW_GAP_TERM;
  } else if (before == FW_GAP_TERM && lexer->kind == FW_TOKEN_WORD) {
    gap->term = fw_term_find(lexer->text->str, NULL);
    gap->op = FW_OP_EQ;
    if (gap->term)
      gap->kind = FW_GAP_OPERATOR;
  } else if (before == FW_GAP_OPERATOR && (lexer->kind == FW_TOKEN_OP || is_in_operator(lexer))) {
    gap->op = is_in_operator(lexer) ? FW_OP_IN : lexer->op;
    if (fw_op_fits(gap->op, gap->term))
      gap->kind = FW_GAP_VALUE;
  } else if (lexer->kind == FW_TOKEN_RANGE && gap->term && gap->op == FW_OP_IN) {
    gap->kind = FW_GAP_UPPER;
  }
}

/* With the cursor inside a token of a whole filter, the rest of that token is replaced too. In a
 * broken filter, the next quote may well be the opening one of another text. */
static void
extend_past_cursor(FwGap *gap, const char *text)
{
  g_autoptr(FwFilter) whole = fw_filter_parse(text, NULL, NULL);
  g_autoptr(GString) token = g_string_new(NULL);
  FwLexer lexer = {.source = text, .span.end = gap->span.start, .text = token};

  fw_lexer_next(&lexer, expects_path(gap));
  if (lexer.span.start != gap->span.start)
    return;
  if (lexer.kind == FW_TOKEN_WORD || (whole && lexer.kind == FW_TOKEN_TEXT))
    gap->span.end = MAX(gap->span.end, lexer.span.end);
  else if (gap->span.start == gap->span.end && lexer.kind == FW_TOKEN_OP)
    gap->span.end = lexer.span.end;
}

FwGap
fw_filter_find_gap(const char *text, guint cursor)
{
  g_autofree char *before = g_strndup(text, cursor);
  g_autoptr(GString) token = g_string_new(NULL);
  FwLexer lexer = {.source = before, .text = token};
  FwGap gap = {.kind = FW_GAP_TERM};

  for (;;) {
    fw_lexer_next(&lexer, expects_path(&gap));
    if (starts_bare_name(&gap, &lexer)) {
      g_string_assign(token, before + lexer.span.start);
      break;
    }
    if (lexer.kind == FW_TOKEN_END || (lexer.span.end == cursor && is_unfinished(&gap, &lexer)))
      break;
    pass_token(&gap, &lexer);
  }
  gap.span = (FwSpan){.start = lexer.span.start, .end = cursor};
  gap.typed = g_strdup(token->str);
  extend_past_cursor(&gap, text);
  return gap;
}

void
fw_gap_clear(FwGap *gap)
{
  g_clear_pointer(&gap->typed, g_free);
}
