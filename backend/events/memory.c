#include "events/memory.h"

#include "events/parse.h"

const char *const fw_memory_source_names[] = {"auto",   "hardware",   "decoded",
                                              "faults", FW_SIMULATED, NULL};

static gboolean
has_event(const GPtrArray *pmus, const char *name)
{
  g_autoptr(FwEventSpec) spec = fw_event_parse(name, pmus, NULL);

  return spec != NULL;
}

FwMemorySource
fw_memory_choose(const GPtrArray *pmus, const char **reason)
{
  if (has_event(pmus, "cpu/mem-loads/P") || has_event(pmus, "ibs_op//")) {
    *reason = _("Data addresses come from the hardware, because this CPU samples memory accesses.");
    return FW_MEMORY_HARDWARE;
  }
  *reason = _("Data addresses are decoded from timer samples, because this machine shows "
              "neither Intel PEBS nor AMD IBS. They have no cache level or latency; "
              "--mem=simulated gives levels.");
  return FW_MEMORY_DECODED;
}

/* NULL if this machine has no such event. */
static FwEventSpec *
add_event(GPtrArray *events, const char *name, const GPtrArray *pmus)
{
  FwEventSpec *spec = fw_event_parse(name, pmus, NULL);

  if (spec) {
    spec->usual_frequency = FW_MEMORY_FREQUENCY;
    g_ptr_array_add(events, spec);
  }
  return spec;
}

static gboolean
add_hardware_events(GPtrArray *events, guint latency, const GPtrArray *pmus, GError **error)
{
  g_autofree char *intel_loads = g_strdup_printf("cpu/mem-loads,ldlat=%u/P", latency);
  FwEventSpec *ibs;

  if (add_event(events, intel_loads, pmus)) {
    FwEventSpec *stores = add_event(events, "cpu/mem-stores/P", pmus);

    if (stores)
      stores->is_optional = TRUE;
    return TRUE;
  }
  ibs = add_event(events, "ibs_op//", pmus);
  if (!ibs)
    return fw_fail(
        error, FW_ERROR_EVENT,
        _("This machine shows neither Intel PEBS nor AMD IBS, as is usual in a virtual "
          "machine. Use --mem=simulated for cache levels, or --mem=decoded for addresses alone."));
  /* IBS samples every kind of operation. */
  ibs->only_accesses = TRUE;
  return TRUE;
}

gboolean
fw_memory_add_events(GPtrArray *events, FwMemorySource source, guint latency, const GPtrArray *pmus,
                     GError **error)
{
  FwEventSpec *spec;

  switch (source) {
  case FW_MEMORY_FAULTS:
    spec = add_event(events, "page-faults", pmus);
    spec->usual_period = 1;
    return TRUE;
  case FW_MEMORY_DECODED:
    spec = add_event(events, "cpu-clock", pmus);
    spec->is_decoded = TRUE;
    return TRUE;
  case FW_MEMORY_SIMULATED:
    spec = fw_event_spec_new(FW_SIMULATED);
    spec->is_simulated = TRUE;
    spec->unit = g_strdup("accesses");
    g_ptr_array_add(events, spec);
    return TRUE;
  default:
    return add_hardware_events(events, latency, pmus, error);
  }
}
