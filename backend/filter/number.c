/* A number is read exactly, as a fraction of two 128-bit integers: "1.5" is 15 / 10. Its unit
 * multiplies the numerator, so "1.5s" comes out as a whole number of nanoseconds, and no address or
 * time loses bits as it would in a double. */
#include "filter/number.h"

#define MICROSECOND 1000
#define SECOND 1000000000ULL
#define KIB (1ULL << 10)
#define MIB (1ULL << 20)
#define GIB (1ULL << 30)
#define TIB (1ULL << 40)

typedef struct {
  const char *name; /* in any letter case */
  guint64 factor;
} Unit;

static const Unit durations[] = {
    {.name = "ns", .factor = 1},
    {.name = "us", .factor = 1000},
    {.name = "µs", .factor = 1000}, /* the micro sign */
    {.name = "μs", .factor = 1000}, /* the Greek letter */
    {.name = "ms", .factor = 1000000},
    {.name = "s", .factor = SECOND},
    {.name = "sec", .factor = SECOND},
    {.name = "min", .factor = 60 * SECOND},
    {.name = "h", .factor = 3600 * SECOND},
    {0},
};

static const Unit counts[] = {
    {.name = "k", .factor = 1000},
    {.name = "m", .factor = 1000000},
    {.name = "g", .factor = 1000000000},
    {0},
};

static const Unit sizes[] = {
    {.name = "b", .factor = 1},     {.name = "k", .factor = KIB},
    {.name = "kb", .factor = KIB},  {.name = "kib", .factor = KIB},
    {.name = "m", .factor = MIB},   {.name = "mb", .factor = MIB},
    {.name = "mib", .factor = MIB}, {.name = "g", .factor = GIB},
    {.name = "gb", .factor = GIB},  {.name = "gib", .factor = GIB},
    {.name = "t", .factor = TIB},   {.name = "tb", .factor = TIB},
    {.name = "tib", .factor = TIB}, {0},
};

/* The units that a kind of term takes. */
typedef struct {
  gboolean takes_durations;
  const Unit *others; /* or NULL */
  const char *hint;   /* what an error lists; NULL if it takes no units */
} UnitChoice;

static UnitChoice
units_for(FwFieldKind kind)
{
  switch (kind) {
  case FW_KIND_TIME:
  case FW_KIND_DURATION:
    return (UnitChoice){.takes_durations = TRUE, .hint = "ns, us, ms, s, min, h"};
  case FW_KIND_PERIOD:
    return (UnitChoice){
        .takes_durations = TRUE, .others = counts, .hint = "K, M, G, ns, us, ms, s"};
  case FW_KIND_COUNT:
  case FW_KIND_VALUE:
    return (UnitChoice){.others = counts, .hint = "K, M, G"};
  case FW_KIND_SIZE:
  case FW_KIND_ADDRESS:
    return (UnitChoice){.others = sizes, .hint = "K, M, G, T"};
  default:
    return (UnitChoice){0};
  }
}

/* 0 if @word is none of @units. */
static guint64
find_factor(const Unit *units, const char *word)
{
  for (const Unit *unit = units; unit->name; unit++)
    if (g_ascii_strcasecmp(word, unit->name) == 0)
      return unit->factor;
  return 0;
}

gboolean
fw_is_unit(const char *word)
{
  /* Every unit of a count is also one of a size. */
  return find_factor(durations, word) != 0 || find_factor(sizes, word) != 0;
}

static gboolean
has_only_hex_digits(const char *text)
{
  return strspn(text, "0123456789abcdefABCDEF") == strlen(text);
}

/* Finds the @factor of @unit, which is what follows the digits of @literal and may be empty. */
static gboolean
read_unit(FwLiteral *literal, const FwTerm *term, const char *unit, guint64 *factor, GError **error)
{
  UnitChoice choice = units_for(term->kind);

  if (*unit == '\0') {
    *factor = 1;
    return TRUE;
  }
  *factor = choice.takes_durations ? find_factor(durations, unit) : 0;
  literal->is_duration = *factor != 0;
  if (*factor == 0 && choice.others)
    *factor = find_factor(choice.others, unit);
  if (*factor != 0)
    return TRUE;

  if (term->kind == FW_KIND_ADDRESS && has_only_hex_digits(literal->text))
    return fw_fail(error, FW_ERROR_FILTER, _("“%s” is not a decimal number. For hex, write 0x%s."),
                   literal->text, literal->text);
  if (choice.hint)
    return fw_fail(error, FW_ERROR_FILTER, _("“%s” is not a unit of %s. Expected one of: %s."),
                   unit, term->name, choice.hint);
  return fw_fail(error, FW_ERROR_FILTER,
                 _("“%s” is not a number. %s takes a whole number with no unit."), literal->text,
                 term->name);
}

typedef struct {
  gboolean is_negative;
  FwWide numerator, denominator; /* neither is negative */
  guint n_digits;
  gboolean is_too_long; /* one of the two outgrew 64 bits, and reading stopped there */
} Fraction;

/* Reads the sign and the digits at the start of @text, and returns their end. */
static const char *
read_digits(const char *text, Fraction *fraction)
{
  const char *p = text;
  gboolean is_after_point = FALSE;
  int base = 10;

  *fraction = (Fraction){.denominator = 1};
  if (*p == '-' || g_str_has_prefix(p, "−")) {
    fraction->is_negative = TRUE;
    p = g_utf8_next_char(p);
  }
  if (g_ascii_strncasecmp(p, "0x", 2) == 0) {
    base = 16;
    p += 2;
  }
  for (; !fraction->is_too_long; p++) {
    int digit = g_ascii_xdigit_value(*p);

    if (*p == '.' && base == 10 && !is_after_point) {
      is_after_point = TRUE;
      continue;
    }
    if (digit < 0 || digit >= base)
      break;
    fraction->n_digits++;
    fraction->numerator = fraction->numerator * base + digit;
    if (is_after_point)
      fraction->denominator *= 10;
    fraction->is_too_long =
        fraction->numerator > G_MAXUINT64 || fraction->denominator > G_MAXUINT64;
  }
  return p;
}

static gboolean
fits_in_64_bits(const Fraction *fraction)
{
  FwWide whole = fraction->numerator / fraction->denominator;

  if (fraction->is_negative)
    return -whole >= G_MININT64;
  return whole <= G_MAXUINT64;
}

/* A bare number is nanoseconds, but whoever writes "duration > 5" means something else. */
static gboolean
is_too_short_for_a_wait(const Fraction *fraction)
{
  FwWide ns = fraction->numerator / fraction->denominator;

  return !fraction->is_negative && ns > 0 && ns < MICROSECOND;
}

static gboolean
fail_too_large(const FwLiteral *literal, GError **error)
{
  return fw_fail(error, FW_ERROR_FILTER, _("“%s” does not fit in 64 bits. Use a shorter number."),
                 literal->text);
}

gboolean
fw_literal_read_number(FwLiteral *literal, const FwTerm *term, GError **error)
{
  Fraction fraction;
  const char *unit = read_digits(literal->text, &fraction);
  guint64 factor;
  FwWide numerator;

  if (fraction.n_digits == 0)
    return fw_fail(error, FW_ERROR_FILTER,
                   _("Expected a number for %s, such as 42 or 0x2a, but found “%s”."), term->name,
                   literal->text);
  if (fraction.is_too_long)
    return fail_too_large(literal, error);
  if (!read_unit(literal, term, unit, &factor, error))
    return FALSE;
  fraction.numerator *= factor;
  if (!fits_in_64_bits(&fraction))
    return fail_too_large(literal, error);

  literal->is_fraction = fraction.numerator % fraction.denominator != 0;
  if (literal->is_fraction && term->kind == FW_KIND_TIME && !literal->is_duration)
    return fw_fail(error, FW_ERROR_FILTER,
                   _("“%s” needs a unit. For seconds since the start, write %ss."), literal->text,
                   literal->text);
  if (term->kind == FW_KIND_DURATION && !literal->is_duration &&
      (literal->is_fraction || is_too_short_for_a_wait(&fraction)))
    return fw_fail(error, FW_ERROR_FILTER, _("“%s” needs a unit. For milliseconds, write %sms."),
                   literal->text, literal->text);
  if (literal->is_fraction && term->kind != FW_KIND_VALUE)
    return fw_fail(error, FW_ERROR_FILTER, _("“%s” is not a whole number, which %s needs."),
                   literal->text, term->name);

  numerator = fraction.is_negative ? -fraction.numerator : fraction.numerator;
  literal->real = (double)numerator / (double)fraction.denominator;
  literal->number = numerator / fraction.denominator;
  /* Division rounds towards zero, but the number must be rounded down. */
  if (fraction.is_negative && literal->is_fraction)
    literal->number--;
  /* A negative address counts back from the end of the address space. */
  if (term->kind == FW_KIND_ADDRESS)
    literal->number = (guint64)literal->number;
  return TRUE;
}
