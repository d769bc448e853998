#include "records/access.h"

/* No program has data in the first page, or above the largest user address space. */
#define LOWEST_ADDRESS 4096
#define USER_ADDRESS_END (1ULL << 56)

const FwSite *
fw_access_site(FwStacks *stacks, const FwRawSample *raw)
{
  if (raw->in_kernel || raw->regs_abi != PERF_SAMPLE_REGS_ABI_64)
    return NULL;
  return fw_stacks_decode(stacks, raw->values.slot[FW_FIELD_IP]);
}

static guint64
data_source_of(const FwAccess *access)
{
  guint64 source = FW_DATA_SRC_UNKNOWN & ~FW_DATA_SRC_LOCK_UNKNOWN;

  if (access->is_locked)
    source |= FW_DATA_SRC_LOCKED;
  return source | (access->writes ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD);
}

void
fw_access_decode(FwStacks *stacks, const struct perf_event_attr *attr, FwRawSample *raw,
                 gsize red_zone)
{
  const FwSite *site = fw_access_site(stacks, raw);
  guint64 registers[FW_MAX_PERF_REGISTERS];
  const FwEquations *equations;
  const FwAccess *access;
  FwThreadState state;
  guint64 address = 0;

  if (!site || !site->code->equations)
    return;
  equations = site->code->equations;
  fw_layout_registers(attr, raw, registers, G_N_ELEMENTS(registers));
  state = (FwThreadState){
      .registers = registers,
      .stack_start = registers[site->code->isa->perf_sp] - red_zone,
      .stack = raw->stack.at - red_zone,
      .stack_bytes = fw_cursor_left(&raw->stack) + red_zone,
  };
  access = fw_equations_solve(equations, &state, &address);
  address &= site->code->isa->data_mask;
  if (!access || address < LOWEST_ADDRESS || address >= USER_ADDRESS_END)
    return;
  /* The next turn of a loop may never come, and then its address may be anything. */
  if (access == &equations->again && !fw_space_region(fw_process_space(stacks->process), address))
    return;
  raw->access_ip = raw->values.slot[FW_FIELD_IP] + equations->nearest_distance;
  fw_values_set(&raw->values, FW_FIELD_ADDR, address);
  fw_values_set(&raw->values, FW_FIELD_ACCESS_SIZE, access->size);
  fw_values_set(&raw->values, FW_FIELD_DATA_SRC, data_source_of(access));
}
