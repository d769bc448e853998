#include "ui/welcome/demo.h"

#include "protocol/bus.h"

FwPlan *
fw_demo_plan(GError **error)
{
  g_autoptr(GPtrArray) pmus = fw_pmus_load(FW_PMU_FOLDER);
  g_autoptr(FwPlan) plan = fw_plan_new();
  const char *reason;

  plan->argv = g_new0(char *, 2);
  plan->argv[0] = fw_program_path("flamewatch-demo");

  /* Decoded addresses are worked out from timer samples, which also fill the flame graph. Any other
   * source needs the clock beside it. */
  if (fw_memory_choose(pmus, &reason) != FW_MEMORY_DECODED)
    fw_plan_add_events(plan, "cpu-clock", pmus, NULL);

  if (!fw_plan_add_memory(plan, FW_MEMORY_AUTO, FW_DEFAULT_LOAD_LATENCY, pmus, error))
    return NULL;
  if (!fw_plan_add_watch(plan, "config.limit", error))
    return NULL;
  fw_plan_add_waits(plan);
  fw_plan_add_heap(plan, FW_HEAP_DEFAULT_MEAN_BYTES);
  if (!fw_plan_settle(plan, 0, 0, FW_KERNEL_AUTO, error))
    return NULL;
  return g_steal_pointer(&plan);
}
