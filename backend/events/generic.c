#include "events/generic.h"

#include "model/generic-events.h"
#include "model/perf-abi.h"

static gboolean
find_type_and_config(const char *name, guint32 *type, guint64 *config)
{
  const FwGenericEvent *event = fw_generic_event_find(name);

  if (event) {
    *type = event->type;
    *config = event->config;
  } else if (fw_cache_event_parse(name, config)) {
    *type = PERF_TYPE_HW_CACHE;
  } else if (fw_raw_event_parse(name, config)) {
    *type = PERF_TYPE_RAW;
  } else {
    return FALSE;
  }
  return TRUE;
}

gboolean
fw_is_generic_event_name(const char *name)
{
  guint32 type;
  guint64 config;

  return find_type_and_config(name, &type, &config);
}

/* A raw event names its PMU in its type. The others keep their type, and name the PMU in the upper
 * half of their config. */
static void
add_part_on_pmu(FwEventSpec *spec, const FwPmu *pmu, guint32 type, guint64 config)
{
  FwEventPart *part;

  if (type == PERF_TYPE_RAW)
    type = pmu->type;
  else
    config |= (guint64)pmu->type << PERF_PMU_TYPE_SHIFT;
  part = fw_event_spec_add_part(spec, type, config);
  part->cpus = g_strdup(pmu->cpus);
}

gboolean
fw_add_generic_parts(FwEventSpec *spec, const char *name, const GPtrArray *pmus)
{
  guint32 type;
  guint64 config;

  if (!find_type_and_config(name, &type, &config))
    return FALSE;
  for (guint i = 0; i < pmus->len; i++) {
    const FwPmu *pmu = pmus->pdata[i];

    if (pmu->is_hybrid && type != PERF_TYPE_SOFTWARE)
      add_part_on_pmu(spec, pmu, type, config);
  }
  if (spec->parts->len == 0)
    fw_event_spec_add_part(spec, type, config);
  return TRUE;
}
