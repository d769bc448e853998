#include "records/layout.h"

#include "model/watch.h"

/* The kernel's newer PERF_SAMPLE_BRANCH_COUNTERS: one more word for each branch. */
#define BRANCH_COUNTERS (1ULL << 19)

#define HAS(name) ((attr->sample_type & PERF_SAMPLE_##name) != 0)

static FwCursor
take_words(FwCursor *cursor, guint64 count)
{
  const guint8 *start = fw_cursor_take(cursor, count, 8);

  return (FwCursor){start, start ? cursor->at : NULL};
}

static void
take_value(FwCursor *cursor, gboolean is_there, FwValues *values, FwField field)
{
  if (is_there)
    fw_values_set(values, field, fw_cursor_u64(cursor));
}

static void
parse_fixed(const struct perf_event_attr *attr, FwCursor *cursor, FwValues *values)
{
  take_value(cursor, HAS(IDENTIFIER), values, FW_FIELD_ID);
  take_value(cursor, HAS(IP), values, FW_FIELD_IP);
  if (HAS(TID)) {
    fw_values_set(values, FW_FIELD_PID, fw_cursor_u32(cursor));
    fw_values_set(values, FW_FIELD_TID, fw_cursor_u32(cursor));
  }
  take_value(cursor, HAS(TIME), values, FW_FIELD_TIME);
  take_value(cursor, HAS(ADDR), values, FW_FIELD_ADDR);
  if (HAS(ADDR) && values->slot[FW_FIELD_ADDR] == 0 && !fw_perf_is_fault(attr->type, attr->config))
    values->present &= ~FW_BIT(ADDR);
  take_value(cursor, HAS(ID), values, FW_FIELD_ID);
  fw_cursor_take(cursor, HAS(STREAM_ID), 8);
  if (HAS(CPU))
    fw_values_set(values, FW_FIELD_CPU, (guint32)fw_cursor_u64(cursor));
  take_value(cursor, HAS(PERIOD), values, FW_FIELD_PERIOD);
  if (!HAS(PERIOD) && !attr->freq && attr->sample_period)
    fw_values_set(values, FW_FIELD_PERIOD, attr->sample_period);
}

static FwCursor
take_counters(const struct perf_event_attr *attr, FwCursor *cursor)
{
  guint times = __builtin_popcountll(
      attr->read_format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  guint each = 1 + __builtin_popcountll(attr->read_format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
  FwCursor peek = *cursor;
  guint64 members = fw_cursor_u64(&peek);

  if (!(attr->read_format & PERF_FORMAT_GROUP))
    return take_words(cursor, times + each);
  return take_words(cursor, 1 + times + MIN(members, G_MAXUINT32) * each);
}

static void
parse_variable(const struct perf_event_attr *attr, FwCursor *cursor, FwRawSample *sample)
{
  if (HAS(READ))
    sample->counters = take_counters(attr, cursor);
  if (HAS(CALLCHAIN))
    sample->callchain = take_words(cursor, fw_cursor_u64(cursor));
  if (HAS(RAW))
    fw_cursor_take(cursor, fw_cursor_u32(cursor), 1);
  if (HAS(BRANCH_STACK)) {
    guint64 branches = fw_cursor_u64(cursor);

    fw_cursor_take(cursor, (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0, 8);
    fw_cursor_take(cursor, branches, attr->branch_sample_type & BRANCH_COUNTERS ? 32 : 24);
  }
  if (HAS(REGS_USER) && (sample->regs_abi = fw_cursor_u64(cursor)))
    sample->regs = take_words(cursor, __builtin_popcountll(attr->sample_regs_user));
  if (HAS(STACK_USER) && (sample->stack_room = fw_cursor_u64(cursor))) {
    const guint8 *stack = fw_cursor_take(cursor, sample->stack_room, 1);
    guint64 copied = fw_cursor_u64(cursor);

    if (stack)
      sample->stack = (FwCursor){stack, stack + MIN(copied, sample->stack_room)};
  }
}

gboolean
fw_layout_parse_sample(const struct perf_event_attr *attr, FwRecord record, FwRawSample *sample)
{
  guint mode = fw_record_header(record).misc & PERF_RECORD_MISC_CPUMODE_MASK;
  FwCursor cursor = fw_record_body(record);
  FwValues *values = &sample->values;

  *sample = (FwRawSample){.in_kernel = mode == PERF_RECORD_MISC_KERNEL,
                          .in_guest = mode > PERF_RECORD_MISC_USER};
  sample->ip_is_after = attr->type == PERF_TYPE_BREAKPOINT && attr->bp_type != FW_ACCESS_EXECUTE;
  parse_fixed(attr, &cursor, values);
  parse_variable(attr, &cursor, sample);
  if (HAS(WEIGHT_STRUCT))
    fw_values_set_weights(values, fw_cursor_u64(&cursor));
  else
    take_value(&cursor, HAS(WEIGHT), values, FW_FIELD_WEIGHT);
  take_value(&cursor, HAS(DATA_SRC), values, FW_FIELD_DATA_SRC);
  take_value(&cursor, HAS(TRANSACTION), values, FW_FIELD_TXN);
  if (HAS(REGS_INTR) && fw_cursor_u64(&cursor))
    take_words(&cursor, __builtin_popcountll(attr->sample_regs_intr));
  take_value(&cursor, HAS(PHYS_ADDR), values, FW_FIELD_PHYS_ADDR);
  take_value(&cursor, HAS(CGROUP), values, FW_FIELD_CGROUP_ID);
  take_value(&cursor, HAS(DATA_PAGE_SIZE), values, FW_FIELD_DATA_PGSZ);
  take_value(&cursor, HAS(CODE_PAGE_SIZE), values, FW_FIELD_CODE_PGSZ);
  return !cursor.overrun;
}

gboolean
fw_layout_register(const struct perf_event_attr *attr, const FwRawSample *sample, guint number,
                   guint64 *value)
{
  FwCursor regs = sample->regs;

  fw_cursor_take(&regs, __builtin_popcountll(attr->sample_regs_user & ((1ULL << number) - 1)), 8);
  *value = FW_HAS(attr->sample_regs_user, number) ? fw_cursor_u64(&regs) : 0;
  return FW_HAS(attr->sample_regs_user, number);
}

/* A sample's fields count from its start. Other records have theirs in a trailer, from the end. */
static guint64
word_at(const struct perf_event_attr *attr, FwRecord record, guint from_start, guint from_end)
{
  FwCursor cursor = fw_record_body(record);
  gsize length = cursor.end - cursor.at;

  if (fw_record_header(record).type == PERF_RECORD_SAMPLE)
    fw_cursor_take(&cursor, from_start, 8);
  else if (attr->sample_id_all && length >= (from_end + 1ULL) * 8)
    fw_cursor_take(&cursor, length - (from_end + 1ULL) * 8, 1);
  else
    return 0;
  return fw_cursor_u64(&cursor);
}

guint64
fw_layout_id(const struct perf_event_attr *attr, FwRecord record)
{
  if (HAS(IDENTIFIER))
    return word_at(attr, record, 0, 0);
  return HAS(ID) ? word_at(attr, record, HAS(IP) + HAS(TID) + HAS(TIME) + HAS(ADDR),
                           HAS(CPU) + HAS(STREAM_ID))
                 : 0;
}

guint64
fw_layout_time(const struct perf_event_attr *attr, FwRecord record)
{
  if (!HAS(TIME))
    return 0;
  return word_at(attr, record, HAS(IDENTIFIER) + HAS(IP) + HAS(TID),
                 HAS(IDENTIFIER) + HAS(CPU) + HAS(STREAM_ID) + HAS(ID));
}

gsize
fw_layout_copy_compact(const struct perf_event_attr *attr, FwRecord record, const FwCursor *stack,
                       guint8 *copy)
{
  struct perf_event_header header = fw_record_header(record);
  FwRawSample sample;
  gsize before, after;
  guint64 room;

  if (header.type != PERF_RECORD_SAMPLE || !HAS(STACK_USER) ||
      !fw_layout_parse_sample(attr, record, &sample) || sample.stack_room < 8) {
    memcpy(copy, record, header.size);
    return header.size;
  }
  before = sample.stack.at - record;
  after = header.size - before - sample.stack_room - 8;
  stack = stack ? stack : &sample.stack;
  room = MIN((gsize)(stack->end - stack->at), G_MAXUINT16 - before - after - 8) & ~7ULL;
  memcpy(copy, record, before - 8);
  memcpy(copy + before - 8, &room, 8);
  memcpy(copy + before, stack->at, room);
  /* An empty snapshot does not repeat its size. */
  header.size = before + room + (room ? 8 : 0) + after;
  memcpy(copy + before + room, &room, room ? 8 : 0);
  memcpy(copy + header.size - after, sample.stack.at + sample.stack_room + 8, after);
  memcpy(copy, &header, sizeof header);
  return header.size;
}
