#include "events/vendor.h"

#include <perfmon/pfmlib_perf_event.h>

/* Fills in @pmu, and says whether it is the core PMU of this very CPU. libpfm knows those of all
 * CPUs, and also the kernel's generic events. */
static gboolean
is_own_core_pmu(pfm_pmu_t number, pfm_pmu_info_t *pmu)
{
  *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
  return pfm_get_pmu_info(number, pmu) == PFM_SUCCESS && pmu->is_present &&
         pmu->type == PFM_PMU_TYPE_CORE;
}

/* @name may name its table, as in "adl_glc::INST_RETIRED". FALSE if @table has no such event. */
static gboolean
encode(const pfm_pmu_info_t *table, const char *name, FwEventPart *part)
{
  g_autofree char *full_name =
      strstr(name, "::") ? g_strdup(name) : g_strconcat(table->name, "::", name, NULL);
  struct perf_event_attr attr = {.size = sizeof attr};
  pfm_perf_encode_arg_t encoding = {.attr = &attr, .size = sizeof encoding};
  pfm_event_info_t event = {.size = sizeof event};
  int user_and_kernel = PFM_PLM3 | PFM_PLM0;

  if (pfm_get_os_event_encoding(full_name, user_and_kernel, PFM_OS_PERF_EVENT, &encoding) !=
      PFM_SUCCESS)
    return FALSE;
  if (pfm_get_event_info(encoding.idx, PFM_OS_NONE, &event) != PFM_SUCCESS ||
      event.pmu != table->pmu)
    return FALSE;
  /* bp_addr and bp_len share their places with config1 and config2. */
  *part = (FwEventPart){
      .type = attr.type, .config = attr.config, .config1 = attr.bp_addr, .config2 = attr.bp_len};
  return TRUE;
}

/* A PMU keeps the first encoding that it is given. */
static void
add_part_once(FwEventSpec *spec, FwEventPart part, const GPtrArray *pmus)
{
  const FwPmu *pmu = fw_pmus_find_core(pmus, part.type);

  for (guint i = 0; i < spec->parts->len; i++)
    if (g_array_index(spec->parts, FwEventPart, i).type == part.type)
      return;
  if (pmu)
    part.cpus = g_strdup(pmu->cpus);
  g_array_append_val(spec->parts, part);
}

/* Intel's architectural events have one encoding on every kind of core. They are all that libpfm
 * knows of a CPU that is newer than itself. */
static void
add_architectural_parts(FwEventSpec *spec, const char *name, const GPtrArray *pmus)
{
  pfm_pmu_info_t table;
  FwEventPart part;

  if (!is_own_core_pmu(PFM_PMU_INTEL_X86_ARCH, &table) || !encode(&table, name, &part))
    return;
  add_part_once(spec, part, pmus);
  for (guint i = 0; i < pmus->len; i++) {
    const FwPmu *pmu = pmus->pdata[i];

    part.type = pmu->type;
    if (pmu->is_hybrid)
      add_part_once(spec, part, pmus);
  }
}

/* libpfm has a table for each kind of core, whose encodings have the type of that kind's PMU. */
gboolean
fw_add_vendor_parts(FwEventSpec *spec, const char *name, const GPtrArray *pmus)
{
  if (pfm_initialize() != PFM_SUCCESS)
    return FALSE;
  for (pfm_pmu_t number = PFM_PMU_NONE; number < PFM_PMU_MAX; number++) {
    pfm_pmu_info_t table;
    FwEventPart part;

    if (number == PFM_PMU_INTEL_X86_ARCH || !is_own_core_pmu(number, &table))
      continue;
    if (encode(&table, name, &part))
      add_part_once(spec, part, pmus);
  }
  add_architectural_parts(spec, name, pmus);
  return spec->parts->len > 0;
}

/* An event that has unit masks is reported once for each, as EVENT:MASK. */
static void
report_event(int index, FwVendorFunc func, gpointer data)
{
  pfm_event_info_t event = {.size = sizeof event};
  gboolean has_masks = FALSE;

  if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
    return;
  for (int i = 0; i < event.nattrs; i++) {
    pfm_event_attr_info_t mask = {.size = sizeof mask};

    if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
        mask.type == PFM_ATTR_UMASK) {
      g_autofree char *name = g_strconcat(event.name, ":", mask.name, NULL);

      has_masks = TRUE;
      func(name, mask.desc, data);
    }
  }
  if (!has_masks)
    func(event.name, event.desc, data);
}

void
fw_vendor_foreach(FwVendorFunc func, gpointer data)
{
  pfm_pmu_info_t pmu;

  if (pfm_initialize() != PFM_SUCCESS)
    return;
  for (pfm_pmu_t number = PFM_PMU_NONE; number < PFM_PMU_MAX; number++) {
    if (!is_own_core_pmu(number, &pmu))
      continue;
    for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index))
      report_event(index, func, data);
  }
}
