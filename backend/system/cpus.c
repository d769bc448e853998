#include "system/cpus.h"

#include <stdlib.h>

/* Far above any kernel's NR_CPUS; it bounds the work that a typo can cause. */
#define MAX_CPU 65535

GArray *
fw_cpus_parse(const char *text, GError **error)
{
  g_auto(GStrv) items = g_strsplit(text, ",", -1);
  g_autofree int *edges = g_new0(int, MAX_CPU + 2);
  gboolean valid = items[0] != NULL;
  GArray *cpus;
  int depth = 0;

  for (guint i = 0; valid && items[i]; i++) {
    g_auto(GStrv) ends = g_strsplit(items[i], "-", 2);
    guint64 first = 0, last = 0;

    valid = ends[0] &&
            g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 0, MAX_CPU, &first, NULL) &&
            g_ascii_string_to_unsigned(g_strstrip(ends[ends[1] ? 1 : 0]), 10, first, MAX_CPU, &last,
                                       NULL);
    edges[first]++;
    edges[last + 1]--;
  }
  if (!valid)
    return fw_fail_null(error, FW_ERROR_INVALID,
                        _("“%s” is not a list of CPUs. Write numbers and ranges, such as 0-3,8."),
                        text);
  cpus = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint cpu = 0; cpu <= MAX_CPU; cpu++) {
    depth += edges[cpu];
    if (depth > 0)
      g_array_append_val(cpus, cpu);
  }
  return cpus;
}

char *
fw_cpus_format(const GArray *cpus)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < cpus->len; i++) {
    guint first = g_array_index(cpus, guint, i), last = first;

    for (; i + 1 < cpus->len && g_array_index(cpus, guint, i + 1) == last + 1; i++)
      last++;
    g_string_append_printf(text, "%s%u", text->len ? "," : "", first);
    if (last > first)
      g_string_append_printf(text, "-%u", last);
  }
  return g_string_free(text, FALSE);
}

static int
compare(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(*(const guint *)a, *(const guint *)b);
}

gboolean
fw_cpus_contain(const GArray *cpus, guint cpu)
{
  return cpus->len > 0 && bsearch(&cpu, cpus->data, cpus->len, sizeof cpu, compare);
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
  if (!(online = fw_cpus_parse(list, error)) ||
      !(chosen = fw_cpus_parse(text ? text : list, error)))
    return NULL;
  for (guint i = 0; i < chosen->len; i++)
    if (!fw_cpus_contain(online, g_array_index(chosen, guint, i)))
      return fw_fail_null(error, FW_ERROR_TARGET, _("CPU %u is not online. Choose among %s."),
                          g_array_index(chosen, guint, i), list);
  return g_steal_pointer(&chosen);
}
