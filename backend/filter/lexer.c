/* The lexer reads one token at a time, when the parser asks for it. The first character after any
 * white space decides what follows: a quote starts a text, a character of a word starts a word, and
 * anything else is looked up in the table of punctuation.
 *
 * Terms, named values and numbers are all just words here, because only the parser knows which of
 * them it expects. The lexer never fails: what it cannot read becomes FW_TOKEN_OTHER or
 * FW_TOKEN_UNCLOSED_TEXT, and the parser words the error.
 *
 * Filters are often pasted from documents and chats. So it also accepts the typographic quotes,
 * operators and spaces that those put in place of the plain ones. */
#include "filter/lexer.h"

#define NEXT_LINE 0x85
#define MINUS_SIGN 0x2212

/* The first match is taken, so a spelling comes before any that it starts with. */
static const struct {
  const char *spelling;
  FwTokenKind kind;
  FwOp op;
} punctuation[] = {
    {.spelling = "==", .kind = FW_TOKEN_OP, .op = FW_OP_EQ},
    {.spelling = "!=", .kind = FW_TOKEN_OP, .op = FW_OP_NE},
    {.spelling = "<=", .kind = FW_TOKEN_OP, .op = FW_OP_LE},
    {.spelling = ">=", .kind = FW_TOKEN_OP, .op = FW_OP_GE},
    {.spelling = "≠", .kind = FW_TOKEN_OP, .op = FW_OP_NE},
    {.spelling = "≤", .kind = FW_TOKEN_OP, .op = FW_OP_LE},
    {.spelling = "≥", .kind = FW_TOKEN_OP, .op = FW_OP_GE},
    {.spelling = "||", .kind = FW_TOKEN_OR},
    {.spelling = "&&", .kind = FW_TOKEN_AND},
    {.spelling = "..", .kind = FW_TOKEN_RANGE},
    {.spelling = "<", .kind = FW_TOKEN_OP, .op = FW_OP_LT},
    {.spelling = ">", .kind = FW_TOKEN_OP, .op = FW_OP_GT},
    {.spelling = "&", .kind = FW_TOKEN_OP, .op = FW_OP_BITS},
    {.spelling = "~", .kind = FW_TOKEN_OP, .op = FW_OP_GLOB},
    {.spelling = ",", .kind = FW_TOKEN_COMMA},
    {.spelling = "!", .kind = FW_TOKEN_NOT},
    {.spelling = "(", .kind = FW_TOKEN_OPEN},
    {.spelling = ")", .kind = FW_TOKEN_CLOSE},
};

/* A text that starts with any of the opening quotes of a row ends at any of its closing ones. */
static const struct {
  const char *opening, *closing;
} quotes[] = {
    {.opening = "\"", .closing = "\""},
    {.opening = "'", .closing = "'"},
    {.opening = "“”„«»", .closing = "“”«»\""},
    {.opening = "‘’‚", .closing = "‘’'"},
};

static gboolean
is_one_of(gunichar c, const char *set)
{
  return c != 0 && g_utf8_strchr(set, -1, c) != NULL;
}

static gboolean
is_space(const char *p)
{
  gunichar c = g_utf8_get_char(p);

  if (g_unichar_isspace(c) || c == '\v' || c == NEXT_LINE)
    return TRUE;
  /* These are invisible, and come along with pasted text. */
  if (g_unichar_type(c) == G_UNICODE_FORMAT)
    return TRUE;
  /* This is how a shell command continues on the next line. */
  return c == '\\' && (p[1] == '\n' || p[1] == '\r');
}

/* The quotes that may close a text that @c opens, or NULL if it opens none. */
static const char *
closing_quotes(gunichar c)
{
  for (guint i = 0; i < G_N_ELEMENTS(quotes); i++)
    if (is_one_of(c, quotes[i].opening))
      return quotes[i].closing;
  return NULL;
}

/* The character that @n_digits hex digits at @p stand for, or 0 if they stand for none. */
static gunichar
read_code_point(const char *p, guint n_digits)
{
  gunichar c = 0;

  for (guint i = 0; i < n_digits; i++) {
    if (!g_ascii_isxdigit(p[i]))
      return 0;
    c = c * 16 + g_ascii_xdigit_value(p[i]);
  }
  return g_unichar_validate(c) ? c : 0;
}

/* Appends what the escape at @backslash stands for, and returns its end. */
static const char *
read_escape(const char *backslash, GString *out)
{
  char letter = backslash[1];

  if (letter == '"' || letter == '\'' || letter == '\\') {
    g_string_append_c(out, letter);
    return backslash + 2;
  }
  if (letter == 'x' || letter == 'u') {
    const char *digits = backslash + 2;
    guint n_digits = letter == 'x' ? 2 : 4;
    gunichar c = read_code_point(digits, n_digits);

    if (c != 0) {
      g_string_append_unichar(out, c);
      return digits + n_digits;
    }
  }
  /* Any other backslash stays, because a glob needs it, as in `\*`. */
  g_string_append_c(out, '\\');
  return backslash + 1;
}

/* Reads the text whose opening quote is at @start, and returns its end. */
static const char *
read_text(FwLexer *lexer, const char *start, const char *closing)
{
  const char *p = g_utf8_next_char(start);

  while (*p) {
    gunichar c = g_utf8_get_char(p);

    if (is_one_of(c, closing)) {
      lexer->kind = FW_TOKEN_TEXT;
      return g_utf8_next_char(p);
    }
    if (c == '\\') {
      p = read_escape(p, lexer->text);
    } else {
      g_string_append_unichar(lexer->text, c);
      p = g_utf8_next_char(p);
    }
  }
  lexer->kind = FW_TOKEN_UNCLOSED_TEXT;
  return p;
}

static gboolean
is_in_word(const char *p, gboolean bare_path)
{
  gunichar c = g_utf8_get_char(p);

  if (bare_path)
    return c != 0 && !is_space(p) && !is_one_of(c, ",()|&");
  /* One dot is a decimal point, and two start a range. */
  if (c == '.')
    return p[1] != '.';
  return g_unichar_isalnum(c) || c == '_' || c == '-' || c == MINUS_SIGN;
}

/* Reads any token but a text, and returns its end. */
static const char *
read_unquoted(FwLexer *lexer, const char *p, gboolean bare_path)
{
  if (*p == '\0') {
    lexer->kind = FW_TOKEN_END;
    return p;
  }
  if (is_in_word(p, bare_path)) {
    lexer->kind = FW_TOKEN_WORD;
    while (is_in_word(p, bare_path))
      p = g_utf8_next_char(p);
    return p;
  }
  for (guint i = 0; i < G_N_ELEMENTS(punctuation); i++) {
    if (g_str_has_prefix(p, punctuation[i].spelling)) {
      lexer->kind = punctuation[i].kind;
      lexer->op = punctuation[i].op;
      return p + strlen(punctuation[i].spelling);
    }
  }
  lexer->kind = FW_TOKEN_OTHER;
  return g_utf8_next_char(p);
}

void
fw_lexer_next(FwLexer *lexer, gboolean bare_path)
{
  const char *start = lexer->source + lexer->span.end;
  const char *closing, *end;

  while (is_space(start))
    start = g_utf8_next_char(start);
  g_string_truncate(lexer->text, 0);
  closing = closing_quotes(g_utf8_get_char(start));
  if (closing) {
    end = read_text(lexer, start, closing);
  } else {
    end = read_unquoted(lexer, start, bare_path);
    g_string_append_len(lexer->text, start, end - start);
  }
  lexer->span = (FwSpan){.start = start - lexer->source, .end = end - lexer->source};
}
