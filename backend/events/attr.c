#include "events/attr.h"

#include "isa/sampled-registers.h"

#include <sys/syscall.h>
#include <time.h>

#define NAMED_ADDRESS (FW_BIT(ADDR) | FW_BIT(DATA_OBJECT))
#define ADDRESS_FIELDS (NAMED_ADDRESS | FW_BIT(PHYS_ADDR) | FW_BIT(DATA_PGSZ))
#define WATCH_FIELDS (FW_FIELDS_VALUE | FW_BIT(VALUE_SOURCE))
#define ACCESS_FIELDS (FW_FIELDS_MEM | FW_FIELDS_WEIGHT | FW_BIT(TXN))

FwFields
fw_event_fields(const FwEventSpec *spec)
{
  FwFields all = ((1ULL << FW_N_FIELDS) - 1) & ~FW_BIT(ACCESS_SIZE);
  const FwEventPart *part;

  if (fw_event_spec_is_watch(spec) && spec->watch.access != FW_ACCESS_EXECUTE)
    return (all & ~ACCESS_FIELDS & ~ADDRESS_FIELDS) | NAMED_ADDRESS | FW_BIT(MEM_OP);
  all &= ~WATCH_FIELDS;
  if (spec->is_decoded)
    return (all & ~ACCESS_FIELDS & ~ADDRESS_FIELDS) | NAMED_ADDRESS | FW_BIT(MEM_OP) |
           FW_BIT(MEM_LOCK) | FW_BIT(ACCESS_SIZE);
  if (fw_event_spec_is_watch(spec))
    return all & ~ACCESS_FIELDS & ~ADDRESS_FIELDS;
  part = &g_array_index(spec->parts, FwEventPart, 0);
  if (spec->tracepoint)
    all &= ~FW_FIELDS_IDENTITY;
  if (spec->has_memory)
    return all;
  return all & ~ACCESS_FIELDS & ~(fw_perf_is_fault(part->type, part->config) ? 0 : ADDRESS_FIELDS);
}

char *
fw_event_why_not(const FwEventSpec *spec, FwField field)
{
  const char *term = fw_term_for_field(field)->name;

  if (FW_HAS(fw_event_fields(spec), field))
    return NULL;
  if (FW_HAS(WATCH_FIELDS, field))
    return g_strdup_printf(_("%s is not a watchpoint on data, so it has no %s. Put the filter "
                             "after the --watch that it is for."),
                           spec->name, term);
  if (FW_HAS(FW_FIELDS_IDENTITY, field))
    return g_strdup_printf(
        _("%s is a tracepoint, whose samples have no %s. Filter on pid, comm or cgroup instead."),
        spec->name, term);
  if (spec->is_decoded)
    return g_strdup_printf(
        _("Decoded addresses come without %s: a timer cannot tell which cache or page served an "
          "access. Record with --mem=hardware on a machine with Intel PEBS or AMD IBS."),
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
  g_autofree char *reason = missing ? fw_event_why_not(spec, __builtin_ctzll(missing)) : NULL;

  return !reason || fw_fail(error, FW_ERROR_FILTER, "%s", reason);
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
  if ((supplied & FW_BIT(ADDR)) && !spec->is_decoded)
    type |= PERF_SAMPLE_ADDR;
  /* Each of these costs a walk of the page tables, even for a sample that the filter drops. */
  if (wanted & FW_BIT(DATA_PGSZ))
    type |= PERF_SAMPLE_DATA_PAGE_SIZE;
  if (spec->has_memory)
    type |= PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT;
  if (wanted & FW_BIT(PHYS_ADDR))
    type |= PERF_SAMPLE_PHYS_ADDR;
  if (wanted & FW_BIT(CODE_PGSZ))
    type |= PERF_SAMPLE_CODE_PAGE_SIZE;
  if (wanted & FW_BIT(TXN))
    type |= PERF_SAMPLE_TRANSACTION;
  return type;
}

struct perf_event_attr
fw_attr_build(const FwEventSpec *spec, const FwEventPart *part, const FwAttrOptions *options)
{
  struct perf_event_attr attr = fw_attr_base(part->type, part->config);

  attr.config1 = part->config1;
  attr.config2 = part->config2;
  attr.freq = spec->frequency != 0;
  attr.sample_period = spec->frequency ? spec->frequency : spec->period;
  attr.precise_ip = MIN(spec->precise, 3);
  attr.exclude_user = spec->exclude_user;
  attr.exclude_kernel = attr.exclude_hv = !options->with_kernel;
  attr.read_format =
      PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_LOST;
  attr.sample_type |= sample_type_for(spec, options->wanted);
  if (options->call_graph == FW_CALL_GRAPH_FP ||
      (options->call_graph == FW_CALL_GRAPH_DWARF && options->with_kernel)) {
    attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
    attr.exclude_callchain_kernel = !options->with_kernel;
  }
  attr.bp_type = spec->watch.access;
  if (spec->watch.access || spec->is_decoded) {
    attr.sample_type |= PERF_SAMPLE_REGS_USER;
    attr.sample_regs_user = FW_SAMPLED_REGISTERS;
  }
  if (options->call_graph == FW_CALL_GRAPH_DWARF) {
    attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr.sample_regs_user = FW_SAMPLED_REGISTERS;
    attr.sample_stack_user = options->stack_bytes;
    attr.exclude_callchain_user = 1;
  }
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
