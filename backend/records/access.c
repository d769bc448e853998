#include "records/access.h"

#define LOWEST_ADDRESS 4096
#define ADDRESS_BITS 56
#define STACK_POINTER 7

void
fw_access_decode(FwStacks *stacks, const struct perf_event_attr *attr, FwRawSample *raw,
                 gsize red_zone)
{
  const FwSite *site = raw->in_kernel || raw->regs_abi != PERF_SAMPLE_REGS_ABI_64
                           ? NULL
                           : fw_stacks_decode(stacks, raw->values.slot[FW_FIELD_IP]);
  const FwEquations *recipe = site ? site->code->recipe : NULL;
  guint64 registers[FW_EQUATIONS_REGISTERS], address = 0;
  const FwAccess *access;

  if (!recipe)
    return;
  for (guint i = 0; i < FW_EQUATIONS_REGISTERS; i++)
    fw_layout_register(attr, raw, i, &registers[i]);
  access = fw_equations_solve(recipe,
                              &(FwThreadState){registers, registers[STACK_POINTER] - red_zone,
                                               raw->stack.at - red_zone,
                                               raw->stack.end - raw->stack.at + red_zone},
                              &address);
  /* The next turn of a loop may never come, and then its address may be anything. */
  if (!access || address < LOWEST_ADDRESS || address >> ADDRESS_BITS ||
      (access == &recipe->again && !fw_space_region(fw_process_space(stacks->process), address)))
    return;
  fw_values_set(&raw->values, FW_FIELD_ADDR, address);
  fw_values_set(&raw->values, FW_FIELD_ACCESS_SIZE, access->size);
  fw_values_set(&raw->values, FW_FIELD_DATA_SRC,
                (FW_DATA_SRC_UNKNOWN & ~FW_DATA_SRC_LOCK_UNKNOWN) |
                    (access->is_locked ? FW_DATA_SRC_LOCKED : 0) |
                    (access->writes ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD));
}
