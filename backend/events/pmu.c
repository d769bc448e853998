#include "events/pmu.h"

#include "system/cpus.h"

#define CONFIG_BITS 64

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

  if (!dir)
    return names;
  for (const char *name = g_dir_read_name(dir); name; name = g_dir_read_name(dir)) {
    if (!strchr(name, '.'))
      g_ptr_array_add(names, g_strdup(name));
  }
  g_ptr_array_sort(names, fw_compare_strings);
  return names;
}

gboolean
fw_pmu_is_ibs(const FwPmu *pmu)
{
  return g_str_has_prefix(pmu->name, "ibs_");
}

/* NULL if the entry @name of @folder is no PMU, or serves no CPU. */
static FwPmu *
load_pmu(const char *folder, const char *name)
{
  g_autofree char *type = fw_read_line("%s/%s/type", folder, name);
  FwPmu *pmu;

  if (!type)
    return NULL;
  pmu = g_new0(FwPmu, 1);
  pmu->name = g_strdup(name);
  pmu->folder = g_build_filename(folder, name, NULL);
  pmu->type = g_ascii_strtoull(type, NULL, 10);
  /* A core's PMU is called "cpu", or it lists the cores that it serves in the file "cpus". */
  pmu->cpus = fw_read_line("%s/cpus", pmu->folder);
  pmu->is_core = pmu->cpus || strcmp(name, "cpu") == 0;
  /* A package's PMU has the CPUs on which to open it in the file "cpumask". IBS may have that file
   * too, but it does follow threads. */
  if (!pmu->is_core) {
    pmu->cpus = fw_read_line("%s/cpumask", pmu->folder);
    pmu->machine_wide = pmu->cpus && !fw_pmu_is_ibs(pmu);
  }
  /* An Alder Lake without E-cores still has their PMU, with an empty list. */
  if (pmu->cpus && *pmu->cpus == '\0') {
    free_pmu(pmu);
    return NULL;
  }
  return pmu;
}

static void
mark_hybrid(GPtrArray *pmus)
{
  guint n_kinds = 0;

  for (guint i = 0; i < pmus->len; i++) {
    const FwPmu *pmu = pmus->pdata[i];

    if (pmu->is_core && pmu->cpus)
      n_kinds++;
  }
  for (guint i = 0; i < pmus->len; i++) {
    FwPmu *pmu = pmus->pdata[i];

    pmu->is_hybrid = n_kinds > 1 && pmu->is_core && pmu->cpus;
  }
}

GPtrArray *
fw_pmus_load(const char *folder)
{
  GPtrArray *pmus = g_ptr_array_new_with_free_func(free_pmu);
  g_autoptr(GPtrArray) names = list_folder(folder);

  for (guint i = 0; i < names->len; i++) {
    FwPmu *pmu = load_pmu(folder, names->pdata[i]);

    if (pmu)
      g_ptr_array_add(pmus, pmu);
  }
  mark_hybrid(pmus);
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

guint64 *
fw_find_config_word(FwEventPart *part, const char *name)
{
  if (strcmp(name, "config") == 0)
    return &part->config;
  if (strcmp(name, "config1") == 0)
    return &part->config1;
  if (strcmp(name, "config2") == 0)
    return &part->config2;
  return NULL;
}

/* Reads a format such as "config:0-7,32-35", which names a word of @part and some bits of it.
 * Returns the numbers of the bits in rising order, or NULL if it cannot be used. */
static GArray *
parse_format(const char *format, FwEventPart *part, guint64 **word)
{
  g_auto(GStrv) sides = g_strsplit(format, ":", 2);
  g_autoptr(GArray) bits = NULL;

  if (g_strv_length(sides) != 2)
    return NULL;
  *word = fw_find_config_word(part, sides[0]);
  /* The bits are written like a list of CPUs. */
  bits = fw_cpus_parse(sides[1], NULL);
  if (!*word || !bits || g_array_index(bits, guint, bits->len - 1) >= CONFIG_BITS)
    return NULL;
  return g_steal_pointer(&bits);
}

gboolean
fw_pmu_set_term(const FwPmu *pmu, const char *term, guint64 value, FwEventPart *part,
                GError **error)
{
  g_autofree char *format = fw_read_line("%s/format/%s", pmu->folder, term);
  guint64 *word = NULL;
  g_autoptr(GArray) bits = format ? parse_format(format, part, &word) : NULL;

  if (!bits)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("The term “%s” of %s has a format that Flamewatch cannot set. Leave it out."),
                   term, pmu->name);
  if (bits->len < CONFIG_BITS && (value >> bits->len) != 0)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("The term “%s” of %s has %u bits. Give it at most %llu."), term, pmu->name,
                   bits->len, (1ULL << bits->len) - 1);
  /* Bit i of the value goes to the i-th of the listed bits. */
  for (guint i = 0; i < bits->len; i++) {
    guint64 mask = 1ULL << g_array_index(bits, guint, i);

    if (value & (1ULL << i))
      *word |= mask;
    else
      *word &= ~mask;
  }
  return TRUE;
}

gboolean
fw_pmus_have_core(const GPtrArray *pmus)
{
  for (guint i = 0; i < pmus->len; i++) {
    const FwPmu *pmu = pmus->pdata[i];

    if (pmu->is_core)
      return TRUE;
  }
  return FALSE;
}

const FwPmu *
fw_pmus_find_core(const GPtrArray *pmus, guint32 type)
{
  for (guint i = 0; i < pmus->len; i++) {
    const FwPmu *pmu = pmus->pdata[i];

    if (pmu->is_core && pmu->type == type)
      return pmu;
  }
  return NULL;
}
