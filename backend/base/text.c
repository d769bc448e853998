#include "base/text.h"

#include <float.h>
#include <math.h>

/* Whether @c could break a line, reorder the text around it, or make an XML file invalid. */
static gboolean
is_unsafe(gunichar c)
{
  gboolean is_separator_or_override = c >= 0x2028 && c <= 0x202e;
  gboolean is_direction_isolate = c >= 0x2066 && c <= 0x2069;
  gboolean is_noncharacter = c == 0xfffe || c == 0xffff;

  return g_unichar_iscntrl(c) || is_separator_or_override || is_direction_isolate ||
         is_noncharacter;
}

char *
fw_printable(const char *text)
{
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GString *out = g_string_sized_new(strlen(valid));

  for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
    gunichar c = g_utf8_get_char(p);

    if (!is_unsafe(c))
      g_string_append_unichar(out, c);
    else if (c < 0x80)
      g_string_append_printf(out, "\\x%02x", c);
    else
      g_string_append_printf(out, "\\u%04x", c);
  }
  return g_string_free(out, FALSE);
}

char *
fw_printable_lines(const GPtrArray *lines)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < lines->len; i++) {
    g_autofree char *line = fw_printable(lines->pdata[i]);

    g_string_append_printf(text, "%s%s", i ? "\n" : "", line);
  }
  return g_string_free(text, FALSE);
}

#define LONG_NAME 48

/* How many bytes at @p look like brackets but are an operator, as in "operator<<" or "->". */
static gsize
operator_length(const char *name, const char *p)
{
  gsize keyword = strlen("operator");

  if ((gsize)(p - name) >= keyword && strncmp(p - keyword, "operator", keyword) == 0)
    return strspn(p, "<>=-");
  if (p[0] == '-' && p[1] == '>')
    return 2;
  return 0;
}

/* Rust's "<Type as Trait>::method" and "::<impl Trait>" are the name itself. */
static gboolean
opens_arguments(const char *name, const char *bracket)
{
  return bracket > name && !g_str_has_prefix(bracket, "<impl ");
}

char *
fw_short_name(const char *name)
{
  g_autoptr(GString) text = g_string_new(NULL);
  guint depth = 0;       /* of angle brackets */
  guint hidden_from = 0; /* the depth of the bracket whose contents are being left out, or 0 */

  if (strlen(name) <= LONG_NAME)
    return g_strdup(name);
  for (const char *p = name; *p; p++) {
    gsize signs = operator_length(name, p);

    if (signs > 0) {
      if (!hidden_from)
        g_string_append_len(text, p, (gssize)signs);
      p += signs - 1;
      continue;
    }
    if (*p == '>' && depth > 0) {
      if (depth == hidden_from)
        hidden_from = 0;
      depth--;
    }
    if (!hidden_from)
      g_string_append_c(text, *p);
    if (*p == '<') {
      depth++;
      if (!hidden_from && opens_arguments(name, p)) {
        hidden_from = depth;
        g_string_append(text, "…");
      }
    }
  }
  /* Brackets that do not pair up were not a template's. */
  return g_strdup(depth == 0 ? text->str : name);
}

char *
fw_format_count(guint64 count)
{
  return g_strdup_printf("%'" G_GUINT64_FORMAT, count);
}

/* How many decimals show three significant digits, after rounding. */
static int
decimals_for(double value)
{
  if (value <= 0 || value >= 99.95 || !isfinite(value))
    return 0;
  if (value >= 9.995)
    return 1;
  if (value >= 0.9995)
    return 2;
  return MIN(2 - (int)floor(log10(value)), DBL_DIG);
}

/* Divides @value by 1000 until it rounds to less than that, and returns how often, up to @most. */
static guint
scale_down(double *value, guint most)
{
  guint steps = 0;

  while (*value >= 999.5 && steps < most) {
    *value /= 1000;
    steps++;
  }
  return steps;
}

const char *
fw_sign_of_tenths(double number)
{
  return fabs(number) < 0.05 ? "" : fw_sign_of(number);
}

char *
fw_format_duration(double ns)
{
  static const char *const units[] = {"ns", "µs", "ms", "s"};
  double value = ns;
  guint unit = scale_down(&value, G_N_ELEMENTS(units) - 1);

  return g_strdup_printf("%'.*f %s", unit == 0 ? 0 : decimals_for(value), value, units[unit]);
}

char *
fw_format_quantity(double value, const char *unit)
{
  static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E"};
  GString *text = g_string_new(NULL);
  guint prefix = scale_down(&value, G_N_ELEMENTS(prefixes) - 1);
  gboolean is_whole = prefix == 0 && value == floor(value);

  g_string_printf(text, "%'.*f%s", is_whole ? 0 : decimals_for(value), value, prefixes[prefix]);
  if (unit) {
    g_autofree char *printable = fw_printable(unit);

    g_string_append_printf(text, " %s", printable);
  }
  return g_string_free(text, FALSE);
}

#define KIB 1024

char *
fw_format_size(guint64 bytes)
{
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double number = (double)bytes;
  guint unit = 0;

  while (number >= KIB) {
    number /= KIB;
    unit++;
  }
  if (number >= 100)
    return g_strdup_printf("%.0f %s", number, units[unit]);
  return g_strdup_printf("%.3g %s", number, units[unit]);
}

char *
fw_format_share(guint64 part, guint64 whole)
{
  double percent = whole ? 100.0 * (double)part / (double)whole : 0;

  /* Rounding must not turn "nearly all" into "all", or "a few" into "none". */
  if (part > 0 && percent < 0.05)
    return g_strdup_printf("<%.1f%%", 0.1);
  return g_strdup_printf("%.1f%%", part < whole ? MIN(percent, 99.9) : percent);
}

#define MAX_WORD 63

/* The Damerau-Levenshtein distance: how many letters must be inserted, removed, replaced or swapped
 * with their neighbour. edits[i][j] is that distance between the first i letters of @word and the
 * first j of @other. @word is in lower case, and neither is longer than MAX_WORD. */
static guint
edit_distance(const char *word, const char *other)
{
  guint8 edits[MAX_WORD + 1][MAX_WORD + 1] = {{0}};
  gsize word_length = strlen(word);
  gsize other_length = strlen(other);

  for (gsize i = 0; i <= word_length; i++) {
    for (gsize j = 0; j <= other_length; j++) {
      guint best = i + j;

      if (i > 0 && j > 0) {
        guint replacement = word[i - 1] == g_ascii_tolower(other[j - 1]) ? 0 : 1;

        best = MIN(edits[i - 1][j], edits[i][j - 1]) + 1U;
        best = MIN(best, edits[i - 1][j - 1] + replacement);
      }
      if (i > 1 && j > 1 && word[i - 1] == other[j - 2] && word[i - 2] == other[j - 1])
        best = MIN(best, edits[i - 2][j - 2] + 1U);
      edits[i][j] = best;
    }
  }
  return edits[word_length][other_length];
}

static gboolean
one_contains_the_other(const char *a, const char *b)
{
  return MIN(strlen(a), strlen(b)) >= 3 && (strstr(a, b) || strstr(b, a));
}

const char *
fw_nearest_word(const char *word, const char *const *candidates)
{
  g_autofree char *lower = g_ascii_strdown(word, -1);
  guint most_edits = 1 + strlen(lower) / 3;
  guint fewest = most_edits + 1;
  const char *nearest = NULL;

  if (strlen(lower) > MAX_WORD)
    return NULL;
  for (; *candidates; candidates++) {
    const char *candidate = *candidates;
    guint edits = G_MAXUINT;

    if (strlen(candidate) <= MAX_WORD)
      edits = edit_distance(lower, candidate);
    /* A part of a word is near enough, but any closer slip wins. */
    if (one_contains_the_other(lower, candidate))
      edits = MIN(edits, most_edits);
    if (edits < fewest) {
      fewest = edits;
      nearest = candidate;
    }
  }
  return nearest;
}
