#include "base/text.h"

#include <math.h>

char *
fw_printable(const char *text)
{
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GString *out = g_string_sized_new(strlen(valid));

  for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
    gunichar c = g_utf8_get_char(p);

    if (c < 0x80 && g_ascii_iscntrl(c))
      g_string_append_printf(out, "\\x%02x", c);
    else if (g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) ||
             c == 0xfffe || c == 0xffff)
      g_string_append_printf(out, "\\u%04x", c);
    else
      g_string_append_unichar(out, c);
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

char *
fw_short_name(const char *name)
{
  g_autoptr(GString) text = g_string_new(NULL);
  guint depth = 0, hidden_from = 0; /* the depth inside which nothing is shown, or 0 */

  if (strlen(name) <= LONG_NAME)
    return g_strdup(name);
  for (const char *p = name; *p; p++) {
    gsize signs = p - name >= 8 && strncmp(p - 8, "operator", 8) == 0 ? strspn(p, "<>=-")
                  : p[0] == '-' && p[1] == '>'                        ? 2
                                                                      : 0;

    if (signs) {
      g_string_append_len(text, p, hidden_from ? 0 : (gssize)signs);
      p += signs - 1;
      continue;
    }
    if (*p == '>' && depth > 0 && depth-- == hidden_from)
      hidden_from = 0;
    if (!hidden_from)
      g_string_append_c(text, *p);
    depth += *p == '<';
    /* Rust's "<Type as Trait>::method" and "::<impl Trait>" are the name itself. */
    if (*p == '<' && !hidden_from && p > name && !g_str_has_prefix(p, "<impl ")) {
      hidden_from = depth;
      g_string_append(text, "…");
    }
  }
  return depth == 0 ? g_strdup(text->str) : g_strdup(name);
}

char *
fw_format_count(guint64 count)
{
  return g_strdup_printf("%'" G_GUINT64_FORMAT, count);
}

static int
decimals_for(double value)
{
  if (value <= 0 || value >= 99.95 || !isfinite(value))
    return 0;
  return value >= 9.995 ? 1 : value >= 0.9995 ? 2 : MIN(2 - (int)floor(log10(value)), 15);
}

char *
fw_format_duration(double ns)
{
  static const char *const units[] = {"ns", "µs", "ms", "s"};
  guint unit = 0;

  for (; ns >= 999.5 && unit < G_N_ELEMENTS(units) - 1; unit++)
    ns /= 1000;
  return g_strdup_printf("%'.*f %s", unit == 0 ? 0 : decimals_for(ns), ns, units[unit]);
}

char *
fw_format_quantity(double value, const char *unit)
{
  static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E"};
  g_autofree char *safe_unit = unit ? fw_printable(unit) : NULL;
  guint prefix = 0;

  if (value >= 1e6)
    for (; value >= 999.5 && prefix < G_N_ELEMENTS(prefixes) - 1; prefix++)
      value /= 1000;
  return g_strdup_printf("%'.*f%s%s%s",
                         prefix == 0 && value == floor(value) ? 0 : decimals_for(value), value,
                         prefixes[prefix], unit ? " " : "", unit ? safe_unit : "");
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

/* Edits between two words, where swapping neighbours is one edit. */
static guint
distance(const char *a, gsize n, const char *b, gsize m)
{
  guint8 d[MAX_WORD + 1][MAX_WORD + 1] = {{0}};

  for (gsize i = 0; i <= n; i++) {
    for (gsize j = 0; j <= m; j++) {
      guint best = i + j;

      if (i > 0 && j > 0) {
        best = MIN(d[i - 1][j], d[i][j - 1]) + 1U;
        best = MIN(best, d[i - 1][j - 1] + (guint)(a[i - 1] != g_ascii_tolower(b[j - 1])));
      }
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = MIN(best, d[i - 2][j - 2] + 1U);
      d[i][j] = best;
    }
  }
  return d[n][m];
}

const char *
fw_nearest_word(const char *word, const char *const *candidates)
{
  g_autofree char *lower = g_ascii_strdown(word, -1);
  gsize length = strlen(lower);
  guint limit = 1 + length / 3;
  guint best = limit + 1;
  const char *nearest = NULL;

  for (; length <= MAX_WORD && *candidates; candidates++) {
    gsize other = strlen(*candidates);
    guint edits = other <= MAX_WORD ? distance(lower, length, *candidates, other) : G_MAXUINT;

    if (MIN(length, other) >= 3 && (strstr(*candidates, lower) || strstr(lower, *candidates)))
      edits = MIN(edits, limit);
    if (edits < best) {
      best = edits;
      nearest = *candidates;
    }
  }
  return nearest;
}
