#include "model/watch.h"

const char *const fw_access_names[] = {"", "r", "w", "rw", "x", NULL};
const char *const fw_value_type_names[] = {"hex", "signed", "unsigned", "real", NULL};

void
fw_watch_copy(FwWatch *copy, const FwWatch *watch)
{
  *copy = *watch;
  copy->object = g_strdup(watch->object);
  copy->labels = g_strdup(watch->labels);
  copy->caveat = g_strdup(watch->caveat);
}

void
fw_watch_clear(FwWatch *watch)
{
  g_clear_pointer(&watch->object, g_free);
  g_clear_pointer(&watch->labels, g_free);
  g_clear_pointer(&watch->caveat, g_free);
}

void
fw_caveat_add(char **caveat, char *sentence)
{
  g_autofree char *earlier = *caveat;
  g_autofree char *owned = sentence;

  *caveat = earlier ? g_strjoin(" ", earlier, owned, NULL) : g_steal_pointer(&owned);
}

static const char *
describe_data_access(FwAccessKind access)
{
  switch (access) {
  case FW_ACCESS_WRITE:
    return _("writes to");
  case FW_ACCESS_READ:
    return _("reads of");
  default:
    return _("reads and writes of");
  }
}

char *
fw_watch_describe(const FwWatch *watch)
{
  unsigned long long start = watch->address;
  unsigned long long length = watch->length;

  if (watch->length == 0 && watch->address == 0)
    return g_strdup(_("never armed"));
  if (watch->n_pointers > 0)
    return g_strdup_printf(ngettext("%s %llu byte, wherever its pointer leads",
                                    "%s %llu bytes, wherever its pointer leads", length),
                           describe_data_access(watch->access), length);
  if (watch->access == FW_ACCESS_EXECUTE)
    return g_strdup_printf(_("execution of 0x%llx"), start);
  return g_strdup_printf(
      ngettext("%s [0x%llx, 0x%llx), %llu byte", "%s [0x%llx, 0x%llx), %llu bytes", length),
      describe_data_access(watch->access), start, start + length, length);
}

typedef union {
  guint64 bits;
  float single;
  double real;
} Number;

/* Read as integers, the bits of negative doubles are in reverse order. This puts them in order, and
 * applying it again gives the double's bits back. */
static guint64
reverse_negatives(guint64 bits)
{
  const guint64 sign_bit = 1ULL << 63;

  return bits & sign_bit ? sign_bit - bits : bits;
}

guint64
fw_value_from_real(double real)
{
  Number number = {.real = real};

  return reverse_negatives(number.bits);
}

guint64
fw_value_from_bytes(FwValueType type, guint64 bytes, guint n_bytes)
{
  Number number = {.bits = bytes};

  if (type == FW_VALUE_REAL)
    return fw_value_from_real(n_bytes == sizeof(float) ? number.single : number.real);
  return fw_value_extend(bytes, n_bytes, type == FW_VALUE_SIGNED);
}

double
fw_value_to_real(FwValueType type, guint64 value)
{
  Number number = {.bits = reverse_negatives(value)};

  switch (type) {
  case FW_VALUE_REAL:
    return number.real;
  case FW_VALUE_SIGNED:
    return (double)(gint64)value;
  default:
    return (double)value;
  }
}

static char *
format_number(const FwWatch *watch, guint64 value)
{
  const char *real_format = watch->value_bytes == sizeof(float) ? "%.7g" : "%.15g";
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  switch (watch->type) {
  case FW_VALUE_REAL:
    g_ascii_formatd(text, sizeof text, real_format, fw_value_to_real(watch->type, value));
    return g_strdup(text);
  case FW_VALUE_SIGNED:
    return g_strdup_printf("%" G_GINT64_FORMAT, (gint64)value);
  case FW_VALUE_HEX:
    return g_strdup_printf("0x%" G_GINT64_MODIFIER "x", value);
  default:
    return g_strdup_printf("%" G_GUINT64_FORMAT, value);
  }
}

char *
fw_value_format(const FwWatch *watch, guint64 value)
{
  g_autofree char *number = format_number(watch, value);
  g_autofree char *key = NULL;
  const char *label;

  if (!watch->labels)
    return g_steal_pointer(&number);
  key = g_strdup_printf(" %s=", number);
  label = strstr(watch->labels, key);
  if (!label)
    return g_steal_pointer(&number);
  label += strlen(key);
  return g_strdup_printf("%.*s (%s)", (int)strcspn(label, " "), label, number);
}

const char *
fw_value_source_describe(guint64 source)
{
  if (source & FW_SOURCE_UNCERTAIN)
    return _("memory, uncertain");
  if (source & FW_SOURCE_MEMORY)
    return _("memory");
  return C_("source of a value", "instruction");
}
