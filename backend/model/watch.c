#include "model/watch.h"

const char *const fw_access_names[] = {"", "r", "w", "rw", "x", NULL};
const char *const fw_value_type_names[] = {"hex", "signed", "unsigned", "real", NULL};

void
fw_watch_copy(FwWatch *copy, const FwWatch *watch)
{
  *copy = *watch;
  copy->object = g_strdup(watch->object);
  copy->labels = g_strdup(watch->labels);
}

void
fw_watch_clear(FwWatch *watch)
{
  g_clear_pointer(&watch->object, g_free);
  g_clear_pointer(&watch->labels, g_free);
}

char *
fw_watch_describe(const FwWatch *watch)
{
  unsigned long long start = watch->address, length = watch->length;
  const char *what = watch->access == FW_ACCESS_WRITE  ? _("writes to")
                     : watch->access == FW_ACCESS_READ ? _("reads of")
                                                       : _("reads and writes of");

  if (watch->access == FW_ACCESS_EXECUTE)
    return g_strdup_printf(_("execution of 0x%llx"), start);
  return g_strdup_printf(
      ngettext("%s [0x%llx, 0x%llx), %llu byte", "%s [0x%llx, 0x%llx), %llu bytes", length), what,
      start, start + length, length);
}

/* Negative doubles order backwards as integers. This turns them round, and is its own inverse. */
static guint64
mirror(guint64 bits)
{
  return (gint64)bits < 0 ? (1ULL << 63) - bits : bits;
}

guint64
fw_value_from_real(double real)
{
  guint64 bits;

  memcpy(&bits, &real, sizeof bits);
  return mirror(bits);
}

guint64
fw_value_from_bytes(FwValueType type, guint64 bytes, guint n_bytes)
{
  union {
    guint64 bits;
    float single;
    double real;
  } number = {bytes};

  if (type == FW_VALUE_REAL)
    return fw_value_from_real(n_bytes == sizeof(float) ? number.single : number.real);
  return fw_value_extend(bytes, n_bytes, type == FW_VALUE_SIGNED);
}

double
fw_value_to_real(FwValueType type, guint64 value)
{
  double real;

  memcpy(&real, &(guint64){mirror(value)}, sizeof real);
  return type == FW_VALUE_REAL     ? real
         : type == FW_VALUE_SIGNED ? (double)(gint64)value
                                   : (double)value;
}

char *
fw_value_format(const FwWatch *watch, guint64 value)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *key = NULL;
  const char *label;

  if (watch->type == FW_VALUE_REAL)
    g_ascii_formatd(number, sizeof number, watch->value_bytes == sizeof(float) ? "%.7g" : "%.15g",
                    fw_value_to_real(watch->type, value));
  else
    g_snprintf(number, sizeof number,
               watch->type == FW_VALUE_SIGNED ? "%" G_GINT64_FORMAT
               : watch->type == FW_VALUE_HEX  ? "0x%" G_GINT64_MODIFIER "x"
                                              : "%" G_GUINT64_FORMAT,
               value);
  key = watch->labels ? g_strdup_printf(" %s=", number) : NULL;
  label = key ? strstr(watch->labels, key) : NULL;
  if (!label)
    return g_strdup(number);
  label += strlen(key);
  return g_strdup_printf("%.*s (%s)", (int)strcspn(label, " "), label, number);
}

const char *
fw_value_source_describe(guint64 source)
{
  return source & FW_SOURCE_UNCERTAIN ? _("memory, uncertain")
         : source & FW_SOURCE_MEMORY  ? _("memory")
                                      : _("instruction");
}
