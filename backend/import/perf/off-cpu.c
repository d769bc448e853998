/* perf's BPF program measures from the switch at which a thread blocks to the one at which it runs
 * again. It adds these times up by thread and user stack, and perf writes a sample for each sum
 * when the recording ends. Newer versions also write a direct sample whenever a long wait ends, and
 * leave that wait out of the sums.
 *
 * Older versions use a sample's ordinary fields. In newer ones, those describe the thread that gave
 * up the CPU, or nothing, and the raw data has the wait in words of 64 bits: the pid and the tid,
 * the time waited, the length of the call chain, the chain, and the control group. */
#include "import/perf/off-cpu.h"

gboolean
fw_off_cpu_is_stream(const FwStream *stream)
{
  return stream->attr.type == PERF_TYPE_SOFTWARE &&
         stream->attr.config == PERF_COUNT_SW_BPF_OUTPUT && stream->event &&
         g_str_has_prefix(stream->event->name, "offcpu-time");
}

/* Some versions swap the two numbers in direct samples, so the known threads decide. */
static void
read_thread(FwMachine *machine, FwCursor *data, FwValues *values)
{
  guint32 first = fw_cursor_u32(data);
  guint32 second = fw_cursor_u32(data);
  const FwTask *task = fw_machine_find_task(machine, first);
  gboolean is_swapped = task && task->pid == second;

  fw_values_set(values, FW_FIELD_PID, is_swapped ? second : first);
  fw_values_set(values, FW_FIELD_TID, is_swapped ? first : second);
}

static gboolean
read_raw_data(FwMachine *machine, FwCursor data, FwRawSample *wait)
{
  guint64 depth, cgroup;

  read_thread(machine, &data, &wait->values);
  fw_values_set(&wait->values, FW_FIELD_PERIOD, fw_cursor_u64(&data));
  depth = fw_cursor_u64(&data);
  wait->callchain.at = fw_cursor_take(&data, depth, sizeof(guint64));
  wait->callchain.end = data.at;
  cgroup = fw_cursor_u64(&data);
  if (cgroup != 0)
    fw_values_set(&wait->values, FW_FIELD_CGROUP_ID, cgroup);
  return !data.overrun;
}

gboolean
fw_off_cpu_read(FwDecoder *decoder, FwWaitStacks *stacks, const FwStream *stream,
                const FwRawSample *raw, FwSample *wait)
{
  FwMachine *machine = fw_decoder_machine(decoder);
  guint64 end = raw->values.slot[FW_FIELD_TIME];
  FwRawSample inner = {0};
  const FwWaitStack *stack;
  guint64 length;

  if (!raw->data.at) {
    inner = (FwRawSample){.values = raw->values, .callchain = raw->callchain};
    inner.values.present &= FW_BIT(PID) | FW_BIT(TID) | FW_BIT(PERIOD) | FW_BIT(CGROUP_ID);
  } else if (!read_raw_data(machine, raw->data, &inner)) {
    return FALSE;
  }
  length = inner.values.slot[FW_FIELD_PERIOD];
  if (!FW_HAS(inner.values.present, FW_FIELD_PERIOD) || length > G_MAXINT64)
    return FALSE;
  if (raw->data.at && end < FW_OFF_CPU_SUM_TIME && length <= end) {
    fw_values_set(&inner.values, FW_FIELD_TIME, end - length);
    fw_values_set(&inner.values, FW_FIELD_DURATION, length);
  }

  *wait = (FwSample){.task = fw_machine_task(machine, &inner.values, FALSE)};
  wait->values = inner.values;
  fw_stacks_enter(fw_decoder_stacks(decoder), machine, wait->task->pid);
  fw_stacks_resolve(fw_decoder_stacks(decoder), &stream->attr, &inner, wait);
  stack = fw_wait_stacks_intern(stacks, wait);
  wait->frames = stack ? stack->frames : NULL;
  fw_values_set(&wait->values, FW_FIELD_WAIT_REASON, stack ? stack->reason : FW_WAIT_OTHER);
  return TRUE;
}
