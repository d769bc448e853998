#include "simulation/geometry.h"

#define KIB G_GUINT64_CONSTANT(1024)
#define MAX_WAYS 64

static const struct {
  guint64 least_bytes, most_bytes;
  guint usual_ways;
} limits[FW_CACHE_LEVELS] = {
    {.least_bytes = KIB, .most_bytes = 512 * KIB, .usual_ways = 8},
    {.least_bytes = KIB, .most_bytes = 64 * KIB * KIB, .usual_ways = 8},
    {.least_bytes = KIB, .most_bytes = 2 * KIB * KIB * KIB, .usual_ways = 16},
};

/* A CPU finds a set of L1 by some bits of the address, so their number is a power of two. */
static gboolean
suits_simulator(guint index, FwCacheLevel level)
{
  guint sets = fw_geometry_sets(level);

  if (level.ways > MAX_WAYS || (guint64)sets * level.ways * FW_CACHE_LINE_BYTES != level.bytes)
    return FALSE;
  if (index > 0)
    return TRUE;
  return sets >= 2 && (sets & (sets - 1)) == 0;
}

/* Takes the fewest ways, from the usual number on, that suit the level's size. */
static gboolean
choose_ways(guint index, FwCacheLevel *level)
{
  for (level->ways = limits[index].usual_ways; level->ways <= MAX_WAYS; level->ways++)
    if (suits_simulator(index, *level))
      return TRUE;
  return FALSE;
}

/* lscpu prints 35.75 MiB as "35.8 MiB". L2 and L3 may have any number of sets, so such a size is
 * taken to the nearest whole one. */
static gboolean
round_to_sets(guint index, FwCacheLevel *level, guint ways)
{
  guint64 set_bytes = (guint64)ways * FW_CACHE_LINE_BYTES;

  level->ways = ways;
  level->bytes = MAX((level->bytes + set_bytes / 2) / set_bytes, 1) * set_bytes;
  return suits_simulator(index, *level);
}

static gboolean
settle_level(guint index, FwCacheLevel *level, GError **error)
{
  guint wanted_ways = level->ways > 0 ? level->ways : limits[index].usual_ways;
  gboolean is_usable;

  if (level->bytes < limits[index].least_bytes || level->bytes > limits[index].most_bytes) {
    g_autofree char *least = g_format_size_full(limits[index].least_bytes, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *most = g_format_size_full(limits[index].most_bytes, G_FORMAT_SIZE_IEC_UNITS);

    return fw_fail(error, FW_ERROR_INVALID,
                   _("L%u can be simulated with %s to %s. Give each size its unit, as in "
                     "--caches 32K,256K,4M."),
                   index + 1, least, most);
  }
  if (level->ways > 0)
    is_usable = suits_simulator(index, *level);
  else
    is_usable = choose_ways(index, level);
  if (!is_usable && index > 0)
    is_usable = round_to_sets(index, level, wanted_ways);
  if (!is_usable)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("L%u does not divide into sets of up to %d lines of 64 bytes, and in L1 their "
                     "number must be a power of two. Choose the size of a real cache, such as 32K, "
                     "48K or 1.25M."),
                   index + 1, MAX_WAYS);
  return TRUE;
}

static gboolean
read_this_machine(const char *sysfs_folder, FwCaches *caches, GError **error)
{
  *caches = fw_caches_read(sysfs_folder);
  if (caches->levels[0].bytes == 0 || caches->levels[1].bytes == 0)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("This machine does not say how large its caches are. Give their sizes, as in "
                     "--caches 32K,256K,4M."));
  /* Where there is no L3, one of L2's size holds nothing that L2 lacks. */
  if (caches->levels[2].bytes == 0)
    caches->levels[2] = caches->levels[1];
  /* A virtual machine may report ways that do not fit the size. */
  for (guint i = 0; i < FW_CACHE_LEVELS; i++)
    if (caches->levels[i].ways > 0 && !suits_simulator(i, caches->levels[i]))
      caches->levels[i].ways = 0;
  return TRUE;
}

gboolean
fw_geometry_choose(const char *text, const char *sysfs_folder, FwCaches *caches, GError **error)
{
  if (text && !fw_caches_parse(text, caches, error))
    return FALSE;
  if (!text && !read_this_machine(sysfs_folder, caches, error))
    return FALSE;
  for (guint i = 0; i < FW_CACHE_LEVELS; i++)
    if (!settle_level(i, &caches->levels[i], error))
      return FALSE;
  /* A real CPU may have less L3 than L2, but in that order it is nearly always a slip. */
  if (text && caches->levels[0].bytes > MIN(caches->levels[1].bytes, caches->levels[2].bytes))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("L1 is larger than a later level. Write the sizes in the order L1,L2,L3."));
  return TRUE;
}
