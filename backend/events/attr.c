#include "events/attr.h"

#include "isa/isa.h"

#include <sys/syscall.h>
#include <time.h>

/* The greatest value of precise_ip. */
#define MAX_PRECISE_IP 3

#define NAMED_ADDRESS (FW_BIT(ADDR) | FW_FIELDS_WITH(FW_FROM_DATA))
#define ADDRESS_FIELDS (NAMED_ADDRESS | FW_BIT(PHYS_ADDR) | FW_BIT(DATA_PGSZ))
#define WATCH_FIELDS (FW_FIELDS_VALUE | FW_BIT(VALUE_SOURCE))
#define ACCESS_FIELDS (FW_FIELDS_MEM | FW_FIELDS_WEIGHT | FW_BIT(TXN))
#define SIMULATED_FIELDS                                                                           \
  (NAMED_ADDRESS | FW_BIT(ACCESS_SIZE) | FW_BIT(PREFETCHED) | FW_BIT(DATA_SRC) | FW_BIT(MEM_OP) |  \
   FW_BIT(MEM_LVL) | FW_BIT(MEM_SNOOP) | FW_BIT(MEM_REMOTE) | FW_BIT(MEM_LOCK) | FW_BIT(MEM_DTLB))
/* What only the kernel knows of a sample. */
#define KERNEL_FIELDS (FW_BIT(CPU) | FW_BIT(ID) | FW_BIT(CGROUP) | FW_BIT(CODE_PGSZ))
/* What is known of a block only when it or its program has ended. */
#define BLOCK_END_FIELDS (FW_FIELDS_OF_BLOCK & ~FW_BIT(SIZE))

/* What is left when all that only some kinds of event have is taken away. */
static FwFields
basic_fields(void)
{
  FwFields fields = (1ULL << FW_N_FIELDS) - 1;

  fields &= ~ADDRESS_FIELDS;
  fields &= ~ACCESS_FIELDS;
  fields &= ~WATCH_FIELDS;
  fields &= ~FW_FIELDS_OF_WAIT;
  fields &= ~FW_FIELDS_OF_BLOCK;
  fields &= ~FW_BIT(ACCESS_SIZE);
  fields &= ~FW_BIT(PREFETCHED);
  return fields;
}

FwFields
fw_event_fields(const FwEventSpec *spec)
{
  FwFields fields = basic_fields();
  const FwEventPart *part;

  if (fw_event_spec_is_watch(spec)) {
    if (spec->watch.access == FW_ACCESS_EXECUTE)
      return fields;
    return fields | NAMED_ADDRESS | WATCH_FIELDS | FW_BIT(MEM_OP);
  }
  if (spec->is_waits)
    return (fields & ~(FW_BIT(ID) | FW_BIT(CODE_PGSZ))) | FW_FIELDS_OF_WAIT | NAMED_ADDRESS;
  if (spec->is_heap)
    return (fields & ~(KERNEL_FIELDS | FW_FIELDS_IDENTITY)) | FW_BIT(SIZE) | FW_BIT(ADDR) |
           FW_BIT(DATA_OBJECT);
  if (spec->is_simulated)
    return (fields & ~KERNEL_FIELDS) | SIMULATED_FIELDS;
  if (spec->is_decoded)
    return fields | NAMED_ADDRESS | FW_BIT(MEM_OP) | FW_BIT(MEM_LOCK) | FW_BIT(ACCESS_SIZE);
  if (spec->tracepoint)
    fields &= ~FW_FIELDS_IDENTITY;
  if (spec->has_memory)
    fields |= ACCESS_FIELDS;
  part = &g_array_index(spec->parts, FwEventPart, 0);
  if (spec->has_memory || fw_perf_is_fault(part->type, part->config))
    fields |= ADDRESS_FIELDS;
  return fields;
}

char *
fw_event_why_not(const FwEventSpec *spec, FwField field)
{
  const char *term = fw_term_for_field(field)->name;

  if (FW_HAS(fw_event_fields(spec), field))
    return NULL;
  if (FW_HAS(FW_FIELDS_OF_WAIT, field))
    return g_strdup_printf(_("%s has no %s, which only waits have. Put the filter after --waits."),
                           spec->name, term);
  if (FW_HAS(BLOCK_END_FIELDS, field))
    return g_strdup_printf(
        _("A block is kept or dropped when it is allocated, and %s is known only "
          "later. Record without that term, and filter the session by it."),
        term);
  if (FW_HAS(FW_FIELDS_OF_BLOCK, field))
    return g_strdup_printf(
        _("%s has no %s, which only heap blocks have. Put the filter after --heap."), spec->name,
        term);
  if (spec->is_heap)
    return g_strdup_printf(
        _("Heap blocks have no %s. Put the filter after the event that it is for."), term);
  if (spec->is_waits)
    return g_strdup_printf(_("Waits have no %s. Put the filter after the event that it is for."),
                           term);
  if (FW_HAS(WATCH_FIELDS, field))
    return g_strdup_printf(_("%s is not a watchpoint on data, so it has no %s. Put the filter "
                             "after the --watch that it is for."),
                           spec->name, term);
  if (FW_HAS(FW_FIELDS_IDENTITY, field))
    return g_strdup_printf(
        _("%s is a tracepoint, whose samples have no %s. Filter on pid, comm or cgroup instead."),
        spec->name, term);
  if (spec->is_simulated)
    return g_strdup_printf(_("Simulated accesses have no %s, because only the caches are modelled. "
                             "Leave that term out, or record with --mem."),
                           term);
  if (field == FW_FIELD_PREFETCHED)
    return g_strdup_printf(
        _("%s has no %s, which comes from the cache simulator. Record with --mem=simulated."),
        spec->name, term);
  if (spec->is_decoded)
    return g_strdup_printf(
        _("Decoded addresses come without %s: a timer cannot tell which cache or page served an "
          "access. Record with --mem=simulated, or with --mem=hardware on a machine with Intel "
          "PEBS or AMD IBS."),
        term);
  if (field == FW_FIELD_ACCESS_SIZE)
    return g_strdup_printf(_("%s has no %s, which comes from decoding. Record with --mem=decoded."),
                           spec->name, term);
  if (FW_HAS(ADDRESS_FIELDS, field))
    return g_strdup_printf(
        _("%s has no data addresses, so it cannot supply %s. Record with --mem."), spec->name,
        term);
  return g_strdup_printf(_("%s cannot supply %s, which comes from the CPU’s memory sampling. "
                           "Record cpu/mem-loads/pp on Intel or ibs_op// on AMD."),
                         spec->name, term);
}

gboolean
fw_event_check_fields(const FwEventSpec *spec, FwFields fields, GError **error)
{
  FwFields missing = fields & ~fw_event_fields(spec);
  g_autofree char *reason = NULL;

  if (!missing)
    return TRUE;
  /* The lowest bit is the first field. */
  reason = fw_event_why_not(spec, __builtin_ctzll(missing));
  return fw_fail(error, FW_ERROR_FILTER, "%s", reason);
}

struct perf_event_attr
fw_attr_base(guint32 type, guint64 config)
{
  /* A chosen clock together with the time also keeps PEBS from batching, which bypasses BPF. */
  return (struct perf_event_attr){
      .type = type,
      .config = config,
      .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
      .sample_id_all = 1,
      .use_clockid = 1,
      .clockid = CLOCK_MONOTONIC,
      .disabled = 1,
      .exclude_kernel = 1,
      .exclude_hv = 1,
  };
}

static guint64
sample_type_for(const FwEventSpec *spec, FwFields wanted)
{
  FwFields supplied = fw_event_fields(spec);
  guint64 type = PERF_SAMPLE_IP | PERF_SAMPLE_CGROUP;

  wanted &= supplied;
  /* With a fixed period, asking for the period would make software events sample every hit. */
  if (spec->frequency)
    type |= PERF_SAMPLE_PERIOD;
  if ((supplied & FW_BIT(ADDR)) && !spec->is_decoded && !spec->is_waits && !spec->is_heap)
    type |= PERF_SAMPLE_ADDR;
  if (spec->has_memory)
    type |= PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT;
  /* The next three each cost a walk of the page tables, even for a sample that the filter drops. */
  if (wanted & FW_BIT(DATA_PGSZ))
    type |= PERF_SAMPLE_DATA_PAGE_SIZE;
  if (wanted & FW_BIT(PHYS_ADDR))
    type |= PERF_SAMPLE_PHYS_ADDR;
  if (wanted & FW_BIT(CODE_PGSZ))
    type |= PERF_SAMPLE_CODE_PAGE_SIZE;
  if (wanted & FW_BIT(TXN))
    type |= PERF_SAMPLE_TRANSACTION;
  return type;
}

static void
ask_for_registers(struct perf_event_attr *attr)
{
  attr->sample_type |= PERF_SAMPLE_REGS_USER;
  attr->sample_regs_user = fw_isa_host()->sampled_registers;
}

static void
ask_for_stacks(struct perf_event_attr *attr, const FwAttrOptions *options)
{
  switch (options->call_graph) {
  case FW_CALL_GRAPH_FP:
    attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    attr->exclude_callchain_kernel = !options->with_kernel;
    break;
  case FW_CALL_GRAPH_DWARF:
    /* We unwind a copy of the user's stack, and the kernel walks only its own. */
    ask_for_registers(attr);
    if (options->stack_bytes > 0)
      attr->sample_type |= PERF_SAMPLE_STACK_USER;
    attr->sample_stack_user = options->stack_bytes;
    attr->exclude_callchain_user = 1;
    if (options->with_kernel)
      attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    break;
  case FW_CALL_GRAPH_NONE:
    break;
  }
}

struct perf_event_attr
fw_attr_build(const FwEventSpec *spec, const FwEventPart *part, const FwAttrOptions *options)
{
  struct perf_event_attr attr = fw_attr_base(part->type, part->config);

  attr.config1 = part->config1;
  attr.config2 = part->config2;
  attr.bp_type = spec->watch.access;
  if (spec->frequency) {
    attr.freq = 1;
    attr.sample_freq = spec->frequency;
  } else {
    attr.sample_period = spec->period;
  }
  attr.precise_ip = MIN(spec->precise, MAX_PRECISE_IP);
  attr.exclude_user = spec->exclude_user;
  attr.exclude_kernel = !options->with_kernel;
  attr.exclude_hv = !options->with_kernel;
  attr.read_format =
      PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_LOST;
  attr.sample_type |= sample_type_for(spec, options->wanted);
  /* A stored value and a decoded address are both worked out from the registers. */
  if (spec->watch.access || spec->is_decoded)
    ask_for_registers(&attr);
  ask_for_stacks(&attr, options);
  return attr;
}

struct perf_event_attr
fw_attr_leader(const struct perf_event_attr *member, const FwEventPart *part)
{
  struct perf_event_attr attr = fw_attr_base(part->type, part->leader_config);

  attr.exclude_user = member->exclude_user;
  attr.exclude_kernel = member->exclude_kernel;
  attr.exclude_hv = member->exclude_hv;
  attr.inherit = member->inherit;
  attr.enable_on_exec = member->enable_on_exec;
  return attr;
}

int
fw_perf_open(struct perf_event_attr *attr, int pid, int cpu, int group, unsigned long flags)
{
  attr->size = sizeof *attr;
  return (int)syscall(SYS_perf_event_open, attr, pid, cpu, group, flags | PERF_FLAG_FD_CLOEXEC);
}
