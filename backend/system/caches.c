#include "system/caches.h"

#include <math.h>

#define KIB 1024
/* No CPU lists more caches than this. */
#define MAX_INDEX 16
#define MAX_WAYS 1024
#define MAX_BYTES 0x1p40

gboolean
fw_parse_size(const char *text, guint64 *bytes)
{
  static const char prefixes[] = "kmg";
  g_autofree char *lower = g_strstrip(g_ascii_strdown(text, -1));
  const char *prefix;
  char *unit;
  double number = g_ascii_strtod(lower, &unit);

  if (!g_ascii_isdigit(lower[0]))
    return FALSE;
  unit += strspn(unit, " ");
  prefix = *unit ? strchr(prefixes, *unit) : NULL;
  if (prefix) {
    number *= pow(KIB, (double)(prefix - prefixes + 1));
    unit++;
  }
  if (*unit && strcmp(unit, "b") != 0 && !(prefix && strcmp(unit, "ib") == 0))
    return FALSE;
  if (number > MAX_BYTES)
    return FALSE;
  *bytes = (guint64)number;
  return TRUE;
}

static guint
read_number(const char *folder, guint index, const char *name)
{
  g_autofree char *text = fw_read_line("%s/index%u/%s", folder, index, name);

  return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

FwCaches
fw_caches_read(const char *folder)
{
  FwCaches caches = {0};

  for (guint index = 0; index < MAX_INDEX; index++) {
    g_autofree char *type = fw_read_line("%s/index%u/type", folder, index);
    g_autofree char *size = fw_read_line("%s/index%u/size", folder, index);
    guint level = read_number(folder, index, "level");
    FwCacheLevel cache = {.ways = read_number(folder, index, "ways_of_associativity")};

    if (!type || strcmp(type, "Instruction") == 0 || level < 1 || level > FW_CACHE_LEVELS)
      continue;
    if (size && fw_parse_size(size, &cache.bytes))
      caches.levels[level - 1] = cache;
  }
  return caches;
}

static gboolean
parse_level(const char *text, FwCacheLevel *level)
{
  g_auto(GStrv) parts = g_strsplit(text, "/", 2);
  guint64 ways = 0;

  if (!parts[0] || !fw_parse_size(parts[0], &level->bytes))
    return FALSE;
  if (parts[1] && !g_ascii_string_to_unsigned(g_strstrip(parts[1]), 10, 1, MAX_WAYS, &ways, NULL))
    return FALSE;
  level->ways = ways;
  return TRUE;
}

gboolean
fw_caches_parse(const char *text, FwCaches *caches, GError **error)
{
  g_auto(GStrv) items = g_strsplit(text, ",", -1);
  gboolean is_valid = g_strv_length(items) == FW_CACHE_LEVELS;

  for (guint i = 0; is_valid && i < FW_CACHE_LEVELS; i++)
    is_valid = parse_level(items[i], &caches->levels[i]);
  if (!is_valid)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("“%s” is not three cache sizes. Write those of L1, L2 and L3, such as "
                     "32K,256K,4M, or with their ways, such as 48K/12,1.25M/10,30M/12."),
                   text);
  return TRUE;
}

char *
fw_caches_print(const FwCaches *caches)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < FW_CACHE_LEVELS; i++) {
    const FwCacheLevel *level = &caches->levels[i];

    g_string_append_printf(text, "%s%" G_GUINT64_FORMAT, i > 0 ? "," : "", level->bytes);
    if (level->ways > 0)
      g_string_append_printf(text, "/%u", level->ways);
  }
  return g_string_free(text, FALSE);
}

char *
fw_caches_describe(const FwCaches *caches)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < FW_CACHE_LEVELS; i++) {
    double kibibytes = (double)caches->levels[i].bytes / KIB;

    if (kibibytes == 0)
      continue;
    if (text->len > 0)
      g_string_append(text, ", ");
    if (kibibytes < KIB)
      g_string_append_printf(text, "L%u %.4g KiB", i + 1, kibibytes);
    else
      g_string_append_printf(text, "L%u %.4g MiB", i + 1, kibibytes / KIB);
  }
  return g_string_free(text, FALSE);
}
