/* A symbol has up to three forms: as it is in the file, demangled, and demangled with its
 * parameters. Each form and the typed text lose what people leave out, and are then compared. */
#include "symbols/spelling.h"

#include <libiberty/demangle.h>

#define NAMELESS_SCOPE "(anonymous namespace)::"

static gboolean
is_in_word(char letter)
{
  return g_ascii_isalnum(letter) || letter == '_' || letter == '$' || (guchar)letter >= 0x80;
}

char *
fw_spelling_squeeze(const char *text)
{
  GString *squeezed = g_string_new(NULL);

  for (const char *at = text; *at; at++) {
    gboolean follows_word = squeezed->len > 0 && is_in_word(squeezed->str[squeezed->len - 1]);

    if (!g_ascii_isspace(*at))
      g_string_append_c(squeezed, *at);
    else if (follows_word && is_in_word(at[1]))
      g_string_append_c(squeezed, ' ');
  }
  return g_string_free(squeezed, FALSE);
}

char *
fw_spelling_in_full(const char *symbol)
{
  char *demangled = cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);

  return demangled ? demangled : g_strdup(symbol);
}

/* Without nameless scopes and ABI tags, and squeezed. */
static char *
simplify(const char *name)
{
  g_autoptr(GString) text = g_string_new(name);
  const char *tag;

  g_string_replace(text, NAMELESS_SCOPE, "", 0);
  while ((tag = strstr(text->str, "[abi:")) && strchr(tag, ']'))
    g_string_erase(text, tag - text->str, strchr(tag, ']') + 1 - tag);
  return fw_spelling_squeeze(text->str);
}

/* Cuts every <…> from @name, unless it is an operator's. */
static void
cut_template_arguments(char *name)
{
  char *kept = name;
  guint depth = 0;

  if (strstr(name, "operator"))
    return;
  for (const char *at = name; *at; at++) {
    if (*at == '<')
      depth++;
    else if (*at == '>' && depth > 0)
      depth--;
    else if (depth == 0)
      *kept++ = *at;
  }
  *kept = '\0';
}

static FwNameMatch
compare(const char *typed, const char *name)
{
  gsize rest;

  if (!g_str_has_suffix(name, typed))
    return FW_MATCH_NONE;
  rest = strlen(name) - strlen(typed);
  /* A function template's name follows its result's type. */
  if (rest == 0 || strchr(" *&", name[rest - 1]))
    return rest == 0 || strchr(name, '(') ? FW_MATCH_WHOLE : FW_MATCH_NONE;
  return name[rest - 1] == ':' ? FW_MATCH_PARTIAL : FW_MATCH_NONE;
}

static FwNameMatch
match_form(const char *typed, const char *form)
{
  g_autofree char *name = simplify(form);
  FwNameMatch match = compare(typed, name);

  if (match != FW_MATCH_NONE || strchr(typed, '<'))
    return match;
  cut_template_arguments(name);
  return compare(typed, name);
}

/* A compiler adds a suffix to each copy that it makes of a function. These are only its pieces. */
static gboolean
is_piece(const char *suffix)
{
  return strstr(suffix, ".cold") || strstr(suffix, ".part.") || strstr(suffix, ".resolver");
}

/* GCC calls a function's static variable "name.3", and Clang calls it "function.name". */
static FwNameMatch
match_static_local(const char *typed, const char *symbol)
{
  const char *dot = strchr(symbol, '.');

  if (!dot)
    return FW_MATCH_NONE;
  if (strlen(typed) == (gsize)(dot - symbol) && g_str_has_prefix(symbol, typed))
    return g_ascii_isdigit(dot[1]) || strchr(dot + 1, '.') ? FW_MATCH_PARTIAL : FW_MATCH_NONE;
  return strcmp(dot + 1, typed) == 0 ? FW_MATCH_PARTIAL : FW_MATCH_NONE;
}

/* Whether @typed has any word of @readable. Most symbols fail this, which saves demangling them. */
static gboolean
shares_word(const char *typed, const char *readable)
{
  const char *at = readable;

  while (*at) {
    gsize length = 0;

    while (is_in_word(at[length]))
      length++;
    if (length > 0 && memmem(typed, strlen(typed), at, length))
      return TRUE;
    at += MAX(length, 1);
  }
  return FALSE;
}

static FwNameMatch
match_function(const char *typed, const char *symbol, const char *readable)
{
  const char *suffix = strchrnul(symbol, '.');
  g_autofree char *original = g_strndup(symbol, suffix - symbol);
  g_autofree char *in_full = fw_spelling_in_full(symbol);
  g_autofree char *original_in_full = fw_spelling_in_full(original);
  g_autofree char *bare = cplus_demangle(original, DMGL_AUTO);

  if (*suffix && match_form(typed, in_full) == FW_MATCH_WHOLE)
    return FW_MATCH_WHOLE;
  if (is_piece(suffix))
    return FW_MATCH_NONE;
  if (strcmp(typed, original) == 0)
    return FW_MATCH_WHOLE;
  return MAX(match_form(typed, bare ? bare : readable), match_form(typed, original_in_full));
}

/* The demangler writes no leading "::", and puts "const" after its type. */
static char *
spell_as_demangled(const char *typed)
{
  g_autofree char *simple = simplify(g_str_has_prefix(typed, "::") ? typed + 2 : typed);
  g_autoptr(GRegex) leading_const = NULL;

  if (!strstr(simple, "const "))
    return g_steal_pointer(&simple);
  leading_const = g_regex_new("(?<=[(,<])const ([\\w: ]+)(?=[*&,)>])", 0, 0, NULL);
  return g_regex_replace(leading_const, simple, -1, 0, "\\1 const", 0, NULL);
}

FwNameMatch
fw_spelling_match(const char *typed, const char *symbol, const char *readable, gboolean is_function)
{
  g_autofree char *simple = NULL;

  if (strcmp(typed, symbol) == 0)
    return FW_MATCH_WHOLE;
  if (!g_str_has_prefix(symbol, typed) && !shares_word(typed, readable))
    return FW_MATCH_NONE;
  simple = spell_as_demangled(typed);
  if (*simple == '\0')
    return FW_MATCH_NONE;
  if (is_function)
    return match_function(simple, symbol, readable);
  return MAX(match_form(simple, readable), match_static_local(simple, readable));
}
