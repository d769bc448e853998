#include "ui/record/rerun.h"

/* The default of --allocations. In the simulator, following them costs next to nothing. */
#define LEAST_BLOCK_BYTES 1024

FwPlan *
fw_rerun_copy(const FwPlan *plan)
{
  FwPlan *copy;

  if (plan->request->target != FW_TARGET_COMMAND)
    return NULL;
  copy = fw_plan_new();
  copy->argv = g_strdupv(plan->argv);
  copy->folder = g_strdup(plan->folder);
  copy->environment = g_strdupv(plan->environment);
  copy->caches = g_strdup(plan->caches);
  copy->request->duration_ns = plan->request->duration_ns;
  copy->wants_jit_names = plan->wants_jit_names;
  copy->request->omits_code = plan->request->omits_code;
  copy->request->omits_arguments = plan->request->omits_arguments;
  copy->request->allocator.least_bytes = plan->request->allocator.least_bytes;
  copy->request->allocator.mean_bytes = plan->request->allocator.mean_bytes;
  return copy;
}

FwPlan *
fw_rerun_simulated(const FwPlan *plan, GError **error)
{
  g_autoptr(FwPlan) simulated = fw_rerun_copy(plan);
  FwAllocator *allocator = &simulated->request->allocator;

  if (allocator->least_bytes == 0)
    allocator->least_bytes = LEAST_BLOCK_BYTES;
  if (allocator->mean_bytes != 0)
    fw_plan_add_heap(simulated, allocator->mean_bytes);
  if (!fw_plan_add_memory(simulated, FW_MEMORY_SIMULATED, 0, NULL, error) ||
      !fw_plan_settle(simulated, 0, 0, FW_KERNEL_AUTO, error))
    return NULL;
  return g_steal_pointer(&simulated);
}
