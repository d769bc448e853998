#include "events/pmu.h"

#include "system/cpus.h"

static void
free_pmu(gpointer data)
{
  FwPmu *pmu = data;

  g_free(pmu->name);
  g_free(pmu->folder);
  g_free(pmu->cpus);
  g_free(pmu);
}

/* Names with a dot are attributes of another entry, such as "energy-pkg.unit". */
static GPtrArray *
list_folder(const char *folder)
{
  GPtrArray *names = g_ptr_array_new_null_terminated(16, g_free, TRUE);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name(dir));)
    if (!strchr(name, '.'))
      g_ptr_array_add(names, g_strdup(name));
  g_ptr_array_sort(names, fw_compare_strings);
  return names;
}

GPtrArray *
fw_pmus_load(const char *folder)
{
  GPtrArray *pmus = g_ptr_array_new_with_free_func(free_pmu);
  g_autoptr(GPtrArray) names = list_folder(folder);

  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    g_autofree char *type = fw_read_line("%s/%s/type", folder, name);
    FwPmu *pmu;

    if (!type)
      continue;
    pmu = g_new0(FwPmu, 1);
    pmu->name = g_strdup(name);
    pmu->folder = g_build_filename(folder, name, NULL);
    pmu->type = g_ascii_strtoull(type, NULL, 10);
    pmu->cpus = fw_read_line("%s/cpus", pmu->folder);
    pmu->is_core = pmu->cpus || strcmp(name, "cpu") == 0;
    if (!pmu->is_core) {
      pmu->cpus = fw_read_line("%s/cpumask", pmu->folder);
      pmu->machine_wide = pmu->cpus && !g_str_has_prefix(name, "ibs_");
    }
    g_ptr_array_add(pmus, pmu);
  }
  return pmus;
}

GPtrArray *
fw_pmu_list(const FwPmu *pmu, const char *kind)
{
  g_autofree char *folder = g_build_filename(pmu->folder, kind, NULL);

  return list_folder(folder);
}

char *
fw_pmu_find(const FwPmu *pmu, const char *kind, const char *name)
{
  g_autoptr(GPtrArray) names = fw_pmu_list(pmu, kind);

  for (guint i = 0; i < names->len; i++)
    if (g_ascii_strcasecmp(name, names->pdata[i]) == 0)
      return g_strdup(names->pdata[i]);
  return NULL;
}

gboolean
fw_pmu_set_term(const FwPmu *pmu, const char *term, guint64 value, FwEventPart *part,
                GError **error)
{
  /* Such as "config:0-7,32-35". The bits are written like a list of CPUs. */
  g_autofree char *format = fw_read_line("%s/format/%s", pmu->folder, term);
  const char *colon = format ? strchr(format, ':') : NULL;
  g_autoptr(GArray) bits = colon ? fw_cpus_parse(colon + 1, NULL) : NULL;
  guint64 *word = !bits                                  ? NULL
                  : g_str_has_prefix(format, "config:")  ? &part->config
                  : g_str_has_prefix(format, "config1:") ? &part->config1
                  : g_str_has_prefix(format, "config2:") ? &part->config2
                                                         : NULL;

  if (!word || g_array_index(bits, guint, bits->len - 1) > 63)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("The term “%s” of %s has a format that Flamewatch cannot set. Leave it out."),
                   term, pmu->name);
  if (bits->len < 64 && value >> bits->len)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("The term “%s” of %s has %u bits. Give it at most %llu."), term, pmu->name,
                   bits->len, (1ULL << bits->len) - 1);
  for (guint i = 0; i < bits->len; i++) {
    guint bit = g_array_index(bits, guint, i);

    *word = (*word & ~(1ULL << bit)) | ((value >> i) & 1) << bit;
  }
  return TRUE;
}
