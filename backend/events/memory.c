#include "events/memory.h"

#include "events/parse.h"

#ifdef __x86_64__
#define CAN_DECODE TRUE
#else
#define CAN_DECODE FALSE
#endif

const char *const fw_memory_source_names[] = {"auto", "hardware", "decoded", "faults", NULL};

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
  *reason = CAN_DECODE
                ? _("Data addresses are decoded from timer samples, because this machine shows "
                    "neither Intel PEBS nor AMD IBS. They have no cache level or latency.")
                : _("Data addresses come from page faults, because only x86-64 is sampled or "
                    "decoded. They show first touches only.");
  return CAN_DECODE ? FW_MEMORY_DECODED : FW_MEMORY_FAULTS;
}

static FwEventSpec *
add(GPtrArray *events, const char *name, const GPtrArray *pmus)
{
  FwEventSpec *spec = fw_event_parse(name, pmus, NULL);

  if (spec) {
    spec->usual_frequency = FW_MEMORY_FREQUENCY;
    g_ptr_array_add(events, spec);
  }
  return spec;
}

gboolean
fw_memory_add_events(GPtrArray *events, FwMemorySource source, guint latency, const GPtrArray *pmus,
                     GError **error)
{
  g_autofree char *loads = g_strdup_printf("cpu/mem-loads,ldlat=%u/P", latency);
  FwEventSpec *spec;

  if (source == FW_MEMORY_FAULTS) {
    spec = add(events, "page-faults", pmus);
    spec->usual_period = 1;
  } else if (source == FW_MEMORY_DECODED) {
    if (!CAN_DECODE)
      return fw_fail(error, FW_ERROR_EVENT,
                     _("Addresses are decoded only on x86-64. Use --mem=faults."));
    spec = add(events, "cpu-clock", pmus);
    spec->is_decoded = TRUE;
  } else if (add(events, loads, pmus)) {
    add(events, "cpu/mem-stores/P", pmus);
  } else if ((spec = add(events, "ibs_op//", pmus))) {
    /* It samples every kind of operation. */
    spec->filter = g_strdup("mem_op == load || mem_op == store");
  } else {
    return fw_fail(error, FW_ERROR_EVENT,
                   _("This machine shows neither Intel PEBS nor AMD IBS, as is usual in a virtual "
                     "machine. Use --mem=decoded, which gives addresses without cache levels."));
  }
  return TRUE;
}
