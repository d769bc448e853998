/* A sample is a sequence of optional fields, in the order that perf_event_open(2) lists them. Every
 * other record may end with a trailer, which repeats some of those fields. */
#include "records/layout.h"

#include "isa/isa.h"
#include "model/watch.h"

/* A word is the unit of most fields. */
#define WORD_BYTES sizeof(guint64)

/* A branch is its source, its target and its flags. The kernel's newer PERF_SAMPLE_BRANCH_COUNTERS
 * adds a word for each. */
#define BRANCH_WORDS 3
#define BRANCH_COUNTERS (1ULL << 19)

/* The fields of one word each that come before and after the id and the time. */
#define BEFORE_ID_IN_SAMPLE (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define AFTER_ID_IN_TRAILER (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define BEFORE_TIME_IN_SAMPLE (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)
#define AFTER_TIME_IN_TRAILER (PERF_SAMPLE_ID | AFTER_ID_IN_TRAILER | PERF_SAMPLE_IDENTIFIER)

#define READ_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* Whether the samples of the function's `attr` have this field. */
#define HAS(name) ((attr->sample_type & PERF_SAMPLE_##name) != 0)

static guint
count_bits(guint64 bits)
{
  return __builtin_popcountll(bits);
}

static void
skip_words(FwCursor *cursor, guint64 count)
{
  fw_cursor_take(cursor, count, WORD_BYTES);
}

static FwCursor
take_words(FwCursor *cursor, guint64 count)
{
  const guint8 *start = fw_cursor_take(cursor, count, WORD_BYTES);

  if (!start)
    return (FwCursor){0};
  return (FwCursor){.at = start, .end = cursor->at};
}

static void
take_value(FwCursor *cursor, gboolean is_there, FwValues *values, FwField field)
{
  if (is_there)
    fw_values_set(values, field, fw_cursor_u64(cursor));
}

static void
parse_leading_fields(const struct perf_event_attr *attr, FwCursor *cursor, FwValues *values)
{
  take_value(cursor, HAS(IDENTIFIER), values, FW_FIELD_ID);
  take_value(cursor, HAS(IP), values, FW_FIELD_IP);
  if (HAS(TID)) {
    fw_values_set(values, FW_FIELD_PID, fw_cursor_u32(cursor));
    fw_values_set(values, FW_FIELD_TID, fw_cursor_u32(cursor));
  }
  take_value(cursor, HAS(TIME), values, FW_FIELD_TIME);
  if (HAS(ADDR)) {
    guint64 address = fw_cursor_u64(cursor);

    if (address != 0 || fw_perf_is_fault(attr->type, attr->config))
      fw_values_set(values, FW_FIELD_ADDR, address);
  }
  take_value(cursor, HAS(ID), values, FW_FIELD_ID);
  if (HAS(STREAM_ID))
    skip_words(cursor, 1);
  if (HAS(CPU))
    fw_values_set(values, FW_FIELD_CPU, (guint32)fw_cursor_u64(cursor));
  if (HAS(PERIOD))
    fw_values_set(values, FW_FIELD_PERIOD, fw_cursor_u64(cursor));
  else if (!attr->freq && attr->sample_period)
    fw_values_set(values, FW_FIELD_PERIOD, attr->sample_period);
}

/* A single counter is read as its value, the times, its id and its losses. A group is read as the
 * number of members and the times, and then each member's value, id and losses. */
static FwCursor
take_counters(const struct perf_event_attr *attr, FwCursor *cursor)
{
  guint time_words = count_bits(attr->read_format & READ_TIMES);
  guint member_words = 1 + count_bits(attr->read_format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
  FwCursor ahead = *cursor;
  guint64 n_members;

  if (!(attr->read_format & PERF_FORMAT_GROUP))
    return take_words(cursor, time_words + member_words);
  n_members = fw_cursor_u64(&ahead);
  /* The limit keeps the product from overflowing. So many members overrun any record. */
  return take_words(cursor, 1 + time_words + MIN(n_members, G_MAXUINT32) * member_words);
}

FwCursor
fw_layout_readings(const struct perf_event_attr *attr, const FwRawSample *sample)
{
  FwCursor readings = sample->counters;

  if (attr->read_format & PERF_FORMAT_GROUP)
    skip_words(&readings, 1 + count_bits(attr->read_format & READ_TIMES));
  return readings;
}

FwReading
fw_layout_next_reading(const struct perf_event_attr *attr, FwCursor *readings)
{
  FwReading reading;

  reading.value = fw_cursor_u64(readings);
  if (!(attr->read_format & PERF_FORMAT_GROUP))
    skip_words(readings, count_bits(attr->read_format & READ_TIMES));
  reading.id = fw_cursor_u64(readings);
  if (attr->read_format & PERF_FORMAT_LOST)
    skip_words(readings, 1);
  return reading;
}

static void
parse_branches(const struct perf_event_attr *attr, FwCursor *cursor, FwRawSample *sample)
{
  guint64 n_branches = fw_cursor_u64(cursor);
  FwCursor branches;

  n_branches = MIN(n_branches, G_MAXUINT32);
  if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
    skip_words(cursor, 1);
  branches = take_words(cursor, n_branches * BRANCH_WORDS);
  if (attr->branch_sample_type & BRANCH_COUNTERS)
    skip_words(cursor, n_branches);
  if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
    sample->calls = branches;
}

/* A snapshot is the size of its room, that room, and how much of it is filled. If the size is 0,
 * nothing follows it. */
static void
parse_snapshot(FwCursor *cursor, FwRawSample *sample)
{
  const guint8 *start;
  guint64 filled;

  sample->stack_room = fw_cursor_u64(cursor);
  if (sample->stack_room == 0)
    return;
  start = fw_cursor_take(cursor, sample->stack_room, 1);
  filled = fw_cursor_u64(cursor);
  if (start)
    sample->stack = (FwCursor){.at = start, .end = start + MIN(filled, sample->stack_room)};
}

static void
parse_variable_fields(const struct perf_event_attr *attr, FwCursor *cursor, FwRawSample *sample)
{
  if (HAS(READ))
    sample->counters = take_counters(attr, cursor);
  if (HAS(CALLCHAIN)) {
    guint64 length = fw_cursor_u64(cursor);

    sample->callchain = take_words(cursor, length);
  }
  if (HAS(RAW)) {
    guint32 length = fw_cursor_u32(cursor);
    const guint8 *start = fw_cursor_take(cursor, length, 1);

    if (start)
      sample->data = (FwCursor){.at = start, .end = cursor->at};
  }
  if (HAS(BRANCH_STACK))
    parse_branches(attr, cursor, sample);
  if (HAS(REGS_USER)) {
    sample->regs_abi = fw_cursor_u64(cursor);
    if (sample->regs_abi != PERF_SAMPLE_REGS_ABI_NONE)
      sample->regs = take_words(cursor, count_bits(attr->sample_regs_user));
  }
}

static void
parse_trailing_fields(const struct perf_event_attr *attr, FwCursor *cursor, FwValues *values)
{
  if (HAS(WEIGHT_STRUCT))
    fw_values_set_weights(values, fw_cursor_u64(cursor));
  else
    take_value(cursor, HAS(WEIGHT), values, FW_FIELD_WEIGHT);
  take_value(cursor, HAS(DATA_SRC), values, FW_FIELD_DATA_SRC);
  take_value(cursor, HAS(TRANSACTION), values, FW_FIELD_TXN);
  if (HAS(REGS_INTR)) {
    guint64 abi = fw_cursor_u64(cursor);

    if (abi != PERF_SAMPLE_REGS_ABI_NONE)
      skip_words(cursor, count_bits(attr->sample_regs_intr));
  }
  take_value(cursor, HAS(PHYS_ADDR), values, FW_FIELD_PHYS_ADDR);
  take_value(cursor, HAS(CGROUP), values, FW_FIELD_CGROUP_ID);
  take_value(cursor, HAS(DATA_PAGE_SIZE), values, FW_FIELD_DATA_PGSZ);
  take_value(cursor, HAS(CODE_PAGE_SIZE), values, FW_FIELD_CODE_PGSZ);
}

static gboolean
is_precise(const struct perf_event_attr *attr, FwRecord record)
{
  /* perf asks these for precision too, and the kernel ignores that. */
  if (attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT ||
      attr->type == PERF_TYPE_BREAKPOINT)
    return FALSE;
  return attr->precise_ip > 0 || (fw_record_header(record).misc & PERF_RECORD_MISC_EXACT_IP);
}

/* If a precise event's interrupt came after its thread had entered the kernel, perf takes the
 * kernel's registers for the user's. It then finds no stack to copy, and writes one word more for
 * that than it has reserved. So neither those registers nor the fields after them can be used. */
static gboolean
has_kernel_registers(const struct perf_event_attr *attr, const FwRawSample *sample)
{
  guint64 sp;

  if (!sample->regs_may_be_mixed || sample->stack_room > 0)
    return FALSE;
  return fw_layout_register(attr, sample, fw_isa_x86_64.perf_sp, &sp) && (gint64)sp < 0;
}

gboolean
fw_layout_parse_sample(const struct perf_event_attr *attr, FwRecord record, FwRawSample *sample)
{
  guint mode = fw_record_header(record).misc & PERF_RECORD_MISC_CPUMODE_MASK;
  FwCursor cursor = fw_record_body(record);

  *sample = (FwRawSample){
      .in_kernel = mode == PERF_RECORD_MISC_KERNEL,
      .in_guest = mode > PERF_RECORD_MISC_USER,
      .ip_is_trap = attr->type == PERF_TYPE_BREAKPOINT && attr->bp_type != FW_ACCESS_EXECUTE,
      .is_precise = is_precise(attr, record),
  };
  /* The user registers of a sample in the kernel are those that it was entered with. */
  sample->regs_may_be_mixed = sample->is_precise && !sample->in_kernel;
  parse_leading_fields(attr, &cursor, &sample->values);
  parse_variable_fields(attr, &cursor, sample);
  if (HAS(STACK_USER)) {
    parse_snapshot(&cursor, sample);
    if (has_kernel_registers(attr, sample)) {
      sample->regs = (FwCursor){.at = sample->regs.at, .end = sample->regs.at};
      return !cursor.overrun;
    }
  }
  parse_trailing_fields(attr, &cursor, &sample->values);
  return !cursor.overrun;
}

/* A sample has a word for each bit of the mask, from the lowest. */
gboolean
fw_layout_register(const struct perf_event_attr *attr, const FwRawSample *sample, guint number,
                   guint64 *value)
{
  guint64 lower_registers = attr->sample_regs_user & ((1ULL << number) - 1);
  FwCursor regs = sample->regs;

  *value = 0;
  if (!FW_HAS(attr->sample_regs_user, number))
    return FALSE;
  skip_words(&regs, count_bits(lower_registers));
  *value = fw_cursor_u64(&regs);
  return TRUE;
}

void
fw_layout_registers(const struct perf_event_attr *attr, const FwRawSample *sample,
                    guint64 *registers, guint n_registers)
{
  FwCursor regs = sample->regs;

  for (guint number = 0; number < n_registers; number++)
    registers[number] = FW_HAS(attr->sample_regs_user, number) ? fw_cursor_u64(&regs) : 0;
}

/* The word that follows the fields @before_in_sample in a sample. In any other record, the word
 * that the fields @after_in_trailer follow. */
static guint64
find_word(const struct perf_event_attr *attr, FwRecord record, guint64 before_in_sample,
          guint64 after_in_trailer)
{
  FwCursor cursor = fw_record_body(record);
  gsize from_end;

  if (fw_record_header(record).type == PERF_RECORD_SAMPLE) {
    skip_words(&cursor, count_bits(attr->sample_type & before_in_sample));
    return fw_cursor_u64(&cursor);
  }
  from_end = (1 + count_bits(attr->sample_type & after_in_trailer)) * WORD_BYTES;
  if (!attr->sample_id_all || fw_cursor_left(&cursor) < from_end)
    return 0;
  cursor.at = cursor.end - from_end;
  return fw_cursor_u64(&cursor);
}

guint64
fw_layout_id(const struct perf_event_attr *attr, FwRecord record)
{
  /* An identifier is the first word of a sample, and the last of a trailer. */
  if (HAS(IDENTIFIER))
    return find_word(attr, record, 0, 0);
  if (HAS(ID))
    return find_word(attr, record, BEFORE_ID_IN_SAMPLE, AFTER_ID_IN_TRAILER);
  return 0;
}

guint64
fw_layout_time(const struct perf_event_attr *attr, FwRecord record)
{
  if (!HAS(TIME))
    return 0;
  return find_word(attr, record, BEFORE_TIME_IN_SAMPLE, AFTER_TIME_IN_TRAILER);
}

FwValues
fw_layout_trailer(const struct perf_event_attr *attr, FwRecord record)
{
  const guint64 fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | AFTER_TIME_IN_TRAILER;
  gsize bytes = count_bits(attr->sample_type & fields) * WORD_BYTES;
  FwCursor cursor = fw_record_body(record);
  FwValues values = {0};

  if (!attr->sample_id_all || fw_cursor_left(&cursor) < bytes)
    return values;
  cursor.at = cursor.end - bytes;
  if (HAS(TID)) {
    fw_values_set(&values, FW_FIELD_PID, fw_cursor_u32(&cursor));
    fw_values_set(&values, FW_FIELD_TID, fw_cursor_u32(&cursor));
  }
  take_value(&cursor, HAS(TIME), &values, FW_FIELD_TIME);
  skip_words(&cursor, count_bits(attr->sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
  if (HAS(CPU))
    fw_values_set(&values, FW_FIELD_CPU, fw_cursor_u32(&cursor));
  return values;
}

/* Parses @record if it is a sample with room for a snapshot. */
static gboolean
parse_if_snapshot(const struct perf_event_attr *attr, FwRecord record, FwRawSample *sample)
{
  if (fw_record_header(record).type != PERF_RECORD_SAMPLE || !HAS(STACK_USER))
    return FALSE;
  if (!fw_layout_parse_sample(attr, record, sample))
    return FALSE;
  return sample->stack.at && sample->stack_room >= WORD_BYTES;
}

/* Copies what lies in @record before @head_end and from @tail on, with a snapshot between them. */
static gsize
copy_around(FwRecord record, const guint8 *head_end, FwCursor stack, const guint8 *tail,
            guint8 *copy)
{
  struct perf_event_header header = fw_record_header(record);
  gsize head_bytes = head_end - record;
  gsize tail_bytes = record + header.size - tail;
  gsize other_bytes = MIN(head_bytes + tail_bytes + 2 * WORD_BYTES, G_MAXUINT16);
  guint64 room = MIN(fw_cursor_left(&stack), G_MAXUINT16 - other_bytes) / WORD_BYTES * WORD_BYTES;
  guint8 *end;

  end = mempcpy(copy, record, head_bytes);
  end = mempcpy(end, &room, sizeof room);
  if (room > 0) {
    end = mempcpy(end, stack.at, room);
    end = mempcpy(end, &room, sizeof room);
  }
  end = mempcpy(end, tail, tail_bytes);
  header.size = end - copy;
  memcpy(copy, &header, sizeof header);
  return header.size;
}

gsize
fw_layout_copy_compact(const struct perf_event_attr *attr, FwRecord record, guint8 *copy)
{
  gsize size = fw_record_header(record).size;
  FwRawSample sample;

  if (!parse_if_snapshot(attr, record, &sample)) {
    memcpy(copy, record, size);
    return size;
  }
  /* The snapshot's room has a size before it and one after it. */
  return copy_around(record, sample.stack.at - WORD_BYTES, sample.stack,
                     sample.stack.at + sample.stack_room + WORD_BYTES, copy);
}

gsize
fw_layout_copy_with_stack(const struct perf_event_attr *attr, FwRecord record, FwCursor stack,
                          guint8 *copy)
{
  FwCursor cursor = fw_record_body(record);
  FwRawSample sample = {0};

  parse_leading_fields(attr, &cursor, &sample.values);
  parse_variable_fields(attr, &cursor, &sample);
  if (cursor.overrun || fw_record_header(record).size > G_MAXUINT16 - WORD_BYTES)
    return 0;
  return copy_around(record, cursor.at, stack, cursor.at, copy);
}
