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

gboolean
fw_vendor_encode(const char *name, FwEventPart *part)
{
  struct perf_event_attr attr = {.size = sizeof attr};
  pfm_perf_encode_arg_t encoding = {.attr = &attr, .size = sizeof encoding};
  pfm_event_info_t event = {.size = sizeof event};
  pfm_pmu_info_t pmu;
  int user_and_kernel = PFM_PLM3 | PFM_PLM0;

  if (pfm_initialize() != PFM_SUCCESS)
    return FALSE;
  if (pfm_get_os_event_encoding(name, user_and_kernel, PFM_OS_PERF_EVENT, &encoding) != PFM_SUCCESS)
    return FALSE;
  if (pfm_get_event_info(encoding.idx, PFM_OS_NONE, &event) != PFM_SUCCESS)
    return FALSE;
  if (!is_own_core_pmu(event.pmu, &pmu))
    return FALSE;
  /* bp_addr and bp_len share their places with config1 and config2. */
  *part = (FwEventPart){
      .type = attr.type, .config = attr.config, .config1 = attr.bp_addr, .config2 = attr.bp_len};
  return TRUE;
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
