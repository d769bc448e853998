#include "filter/lexer.h"

/* Longer spellings first. The typographic ones are what documents make of the plain ones. */
static const struct {
  const char *spelling;
  FwTokenKind kind;
  FwOp op;
} symbols[] = {
    {"==", FW_TOKEN_OP, FW_OP_EQ},  {"!=", FW_TOKEN_OP, FW_OP_NE},
    {"<=", FW_TOKEN_OP, FW_OP_LE},  {">=", FW_TOKEN_OP, FW_OP_GE},
    {"≠", FW_TOKEN_OP, FW_OP_NE},   {"≤", FW_TOKEN_OP, FW_OP_LE},
    {"≥", FW_TOKEN_OP, FW_OP_GE},   {"||", FW_TOKEN_OR},
    {"&&", FW_TOKEN_AND},           {"..", FW_TOKEN_RANGE},
    {"<", FW_TOKEN_OP, FW_OP_LT},   {">", FW_TOKEN_OP, FW_OP_GT},
    {"&", FW_TOKEN_OP, FW_OP_BITS}, {"~", FW_TOKEN_OP, FW_OP_GLOB},
    {",", FW_TOKEN_COMMA},          {"!", FW_TOKEN_NOT},
    {"(", FW_TOKEN_OPEN},           {")", FW_TOKEN_CLOSE},
};

static gboolean
is_space(const char *p)
{
  gunichar c = g_utf8_get_char(p);

  /* Also the invisible characters that come along with pasted text, and a shell's continuation. */
  return g_unichar_isspace(c) || c == '\v' || c == 0x85 || g_unichar_type(c) == G_UNICODE_FORMAT ||
         (c == '\\' && (p[1] == '\n' || p[1] == '\r'));
}

/* The quotes that may close a text that @c opens, or NULL if it opens none. */
static const char *
closing_quotes(gunichar c)
{
  if (c == '"')
    return "\"";
  if (c == '\'')
    return "'";
  if (c && g_utf8_strchr("“”„«»", -1, c))
    return "“”«»\"";
  return c && g_utf8_strchr("‘’‚", -1, c) ? "‘’'" : NULL;
}

/* Reads the escape at @p. One that is not ours stays as it is, for a glob's `\*`. */
static const char *
read_escape(const char *p, GString *out)
{
  guint digits = p[1] == 'x' ? 2 : p[1] == 'u' ? 4 : 0;
  gunichar c = 0;
  guint n = 0;

  if (p[1] && strchr("\"'\\", p[1])) {
    g_string_append_c(out, p[1]);
    return p + 2;
  }
  for (; n < digits && g_ascii_isxdigit(p[2 + n]); n++)
    c = c * 16 + g_ascii_xdigit_value(p[2 + n]);
  if (n == digits && c != 0 && g_unichar_validate(c)) {
    g_string_append_unichar(out, c);
    return p + 2 + n;
  }
  g_string_append_c(out, '\\');
  return p + 1;
}

static const char *
read_text(FwLexer *lexer, const char *p, const char *closers)
{
  for (p = g_utf8_next_char(p); *p;) {
    gunichar c = g_utf8_get_char(p);

    if (g_utf8_strchr(closers, -1, c)) {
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
continues_word(const char *p, gboolean bare_path)
{
  gunichar c = g_utf8_get_char(p);

  if (bare_path)
    return c && !is_space(p) && !strchr(",()|&", *p);
  return g_unichar_isalnum(c) || c == '_' || c == '-' || c == 0x2212 || (c == '.' && p[1] != '.');
}

static const char *
read_token(FwLexer *lexer, const char *p, gboolean bare_path)
{
  if (continues_word(p, bare_path)) {
    lexer->kind = FW_TOKEN_WORD;
    while (continues_word(p, bare_path))
      p = g_utf8_next_char(p);
    return p;
  }
  for (guint i = 0; i < G_N_ELEMENTS(symbols); i++) {
    if (g_str_has_prefix(p, symbols[i].spelling)) {
      lexer->kind = symbols[i].kind;
      lexer->op = symbols[i].op;
      return p + strlen(symbols[i].spelling);
    }
  }
  lexer->kind = *p ? FW_TOKEN_OTHER : FW_TOKEN_END;
  return *p ? g_utf8_next_char(p) : p;
}

void
fw_lexer_next(FwLexer *lexer, gboolean bare_path)
{
  const char *start = lexer->source + lexer->span.end;
  const char *closers, *end;

  while (is_space(start))
    start = g_utf8_next_char(start);
  g_string_truncate(lexer->text, 0);
  closers = closing_quotes(g_utf8_get_char(start));
  if (closers) {
    end = read_text(lexer, start, closers);
  } else {
    end = read_token(lexer, start, bare_path);
    g_string_append_len(lexer->text, start, end - start);
  }
  lexer->span = (FwSpan){start - lexer->source, end - lexer->source};
}
