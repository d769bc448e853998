#include "filter/number.h"

#define SECOND 1000000000ULL

typedef struct {
  const char *name;
  guint64 factor;
} Unit;

static const Unit durations[] = {
    {"ns", 1},     {"us", 1000},    {"µs", 1000},         {"μs", 1000},         {"ms", 1000000},
    {"s", SECOND}, {"sec", SECOND}, {"min", 60 * SECOND}, {"h", 3600 * SECOND}, {NULL},
};

static const Unit counts[] = {{"k", 1000}, {"m", 1000000}, {"g", 1000000000}, {NULL}};

static const Unit sizes[] = {
    {"b", 1},
    {"k", 1ULL << 10},
    {"kb", 1ULL << 10},
    {"kib", 1ULL << 10},
    {"m", 1ULL << 20},
    {"mb", 1ULL << 20},
    {"mib", 1ULL << 20},
    {"g", 1ULL << 30},
    {"gb", 1ULL << 30},
    {"gib", 1ULL << 30},
    {"t", 1ULL << 40},
    {"tb", 1ULL << 40},
    {"tib", 1ULL << 40},
    {NULL},
};

static guint64
factor_in(const Unit *units, const char *word)
{
  for (; units->name; units++)
    if (g_ascii_strcasecmp(word, units->name) == 0)
      return units->factor;
  return 0;
}

gboolean
fw_is_unit(const char *word)
{
  return factor_in(durations, word) || factor_in(sizes, word);
}

static gboolean
read_unit(FwLiteral *literal, const FwTerm *term, const char *unit, guint64 *factor, GError **error)
{
  FwFieldKind kind = term->kind;
  const char *choices = NULL;

  *factor = *unit ? 0 : 1;
  if (*factor)
    return TRUE;
  if (kind == FW_KIND_TIME || kind == FW_KIND_PERIOD) {
    *factor = factor_in(durations, unit);
    literal->is_duration = *factor != 0;
    choices = "ns, us, ms, s, min, h";
  }
  if (!*factor && (kind == FW_KIND_COUNT || kind == FW_KIND_PERIOD || kind == FW_KIND_VALUE)) {
    *factor = factor_in(counts, unit);
    choices = kind != FW_KIND_PERIOD ? "K, M, G" : "K, M, G, ns, us, ms, s";
  }
  if (kind == FW_KIND_SIZE || kind == FW_KIND_ADDRESS) {
    *factor = factor_in(sizes, unit);
    choices = "K, M, G, T";
  }
  if (*factor)
    return TRUE;
  if (strspn(literal->text, "0123456789abcdefABCDEF") == strlen(literal->text) &&
      kind == FW_KIND_ADDRESS)
    return fw_fail(error, FW_ERROR_FILTER, _("“%s” is not a decimal number. For hex, write 0x%s."),
                   literal->text, literal->text);
  if (choices)
    return fw_fail(error, FW_ERROR_FILTER, _("“%s” is not a unit of %s. Expected one of: %s."),
                   unit, term->name, choices);
  return fw_fail(error, FW_ERROR_FILTER,
                 _("“%s” is not a number. %s takes a whole number with no unit."), literal->text,
                 term->name);
}

gboolean
fw_literal_read_number(FwLiteral *literal, const FwTerm *term, GError **error)
{
  const char *p = literal->text;
  gboolean negative = *p == '-' || g_str_has_prefix(p, "−");
  FwWide digits = 0, divisor = 1;
  guint base = 10, n_digits = 0;
  gboolean in_fraction = FALSE;
  guint64 factor;

  if (negative)
    p = g_utf8_next_char(p);
  if (g_ascii_strncasecmp(p, "0x", 2) == 0) {
    base = 16;
    p += 2;
  }
  for (; digits <= G_MAXUINT64 && divisor <= G_MAXUINT64; p++) {
    if (*p == '.' && base == 10 && !in_fraction) {
      in_fraction = TRUE;
    } else if ((guint)g_ascii_xdigit_value(*p) < base) {
      digits = digits * base + g_ascii_xdigit_value(*p);
      divisor *= in_fraction ? 10 : 1;
      n_digits++;
    } else {
      break;
    }
  }
  if (n_digits == 0)
    return fw_fail(error, FW_ERROR_FILTER,
                   _("Expected a number for %s, such as 42 or 0x2a, but found “%s”."), term->name,
                   literal->text);
  factor = 1;
  if (digits <= G_MAXUINT64 && divisor <= G_MAXUINT64 &&
      !read_unit(literal, term, p, &factor, error))
    return FALSE;
  digits *= factor;
  if (divisor > G_MAXUINT64 || digits / divisor > (negative ? (FwWide)1 << 63 : G_MAXUINT64))
    return fw_fail(error, FW_ERROR_FILTER, _("“%s” does not fit in 64 bits. Use a shorter number."),
                   literal->text);
  if (digits % divisor != 0 && term->kind == FW_KIND_TIME && !literal->is_duration)
    return fw_fail(error, FW_ERROR_FILTER,
                   _("“%s” needs a unit. For seconds since the start, write %ss."), literal->text,
                   literal->text);
  literal->is_fraction = digits % divisor != 0;
  if (literal->is_fraction && term->kind != FW_KIND_VALUE)
    return fw_fail(error, FW_ERROR_FILTER, _("“%s” is not a whole number, which %s needs."),
                   literal->text, term->name);
  literal->number = (negative ? -digits : digits) / divisor - (negative && literal->is_fraction);
  literal->real = (double)(negative ? -digits : digits) / (double)divisor;
  if (term->kind == FW_KIND_ADDRESS)
    literal->number = (guint64)literal->number;
  return TRUE;
}
