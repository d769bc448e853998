#include "system/cpus.h"

#include <stdlib.h>

/* Far above any kernel's NR_CPUS; it bounds the work that a typo can cause. */
#define MAX_CPU 65535

/* Parses one item of a list: "8" or "0-3". */
static gboolean
parse_range(const char *text, guint64 *first, guint64 *last)
{
  g_auto(GStrv) ends = g_strsplit(text, "-", 2);

  if (!ends[0] || !g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 0, MAX_CPU, first, NULL))
    return FALSE;
  if (!ends[1]) {
    *last = *first;
    return TRUE;
  }
  return g_ascii_string_to_unsigned(g_strstrip(ends[1]), 10, *first, MAX_CPU, last, NULL);
}

static GArray *
fail_not_a_list(const char *text, GError **error)
{
  return fw_fail_null(error, FW_ERROR_INVALID,
                      _("“%s” is not a list of CPUs. Write numbers and ranges, such as 0-3,8."),
                      text);
}

/* Ranges may overlap and come in any order, and the text may be hostile, so no range is walked.
 * Each adds 1 to a table where it starts, and subtracts 1 after its end. The running sum of the
 * table is then the number of ranges that hold a CPU. This costs one step for each range and one
 * for each possible CPU. */
GArray *
fw_cpus_parse(const char *text, GError **error)
{
  g_auto(GStrv) items = g_strsplit(text, ",", -1);
  g_autofree int *changes = g_new0(int, MAX_CPU + 2);
  int n_open_ranges = 0;
  GArray *cpus;

  if (!items[0])
    return fail_not_a_list(text, error);
  for (guint i = 0; items[i]; i++) {
    guint64 first, last;

    if (!parse_range(items[i], &first, &last))
      return fail_not_a_list(text, error);
    changes[first]++;
    changes[last + 1]--;
  }
  cpus = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint cpu = 0; cpu <= MAX_CPU; cpu++) {
    n_open_ranges += changes[cpu];
    if (n_open_ranges > 0)
      g_array_append_val(cpus, cpu);
  }
  return cpus;
}

char *
fw_cpus_format(const GArray *cpus)
{
  GString *text = g_string_new(NULL);
  guint next = 0;

  while (next < cpus->len) {
    guint first = g_array_index(cpus, guint, next);
    guint last = first;

    next++;
    while (next < cpus->len && g_array_index(cpus, guint, next) == last + 1) {
      last++;
      next++;
    }
    if (text->len > 0)
      g_string_append_c(text, ',');
    g_string_append_printf(text, "%u", first);
    if (last > first)
      g_string_append_printf(text, "-%u", last);
  }
  return g_string_free(text, FALSE);
}

static int
compare_cpus(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(*(const guint *)a, *(const guint *)b);
}

gboolean
fw_cpus_contain(const GArray *cpus, guint cpu)
{
  if (cpus->len == 0)
    return FALSE;
  return bsearch(&cpu, cpus->data, cpus->len, sizeof cpu, compare_cpus) != NULL;
}

GArray *
fw_cpus_online(const char *text, GError **error)
{
  g_autofree char *list = fw_read_line("/sys/devices/system/cpu/online");
  g_autoptr(GArray) online = NULL;
  g_autoptr(GArray) chosen = NULL;

  if (!list)
    return fw_fail_null(error, FW_ERROR_FAILED,
                        _("The list of CPUs cannot be read. Mount sysfs on /sys."));
  online = fw_cpus_parse(list, error);
  if (!online)
    return NULL;
  if (!text)
    return g_steal_pointer(&online);
  chosen = fw_cpus_parse(text, error);
  if (!chosen)
    return NULL;
  for (guint i = 0; i < chosen->len; i++) {
    guint cpu = g_array_index(chosen, guint, i);

    if (!fw_cpus_contain(online, cpu))
      return fw_fail_null(error, FW_ERROR_TARGET, _("CPU %u is not online. Choose among %s."), cpu,
                          list);
  }
  return g_steal_pointer(&chosen);
}
