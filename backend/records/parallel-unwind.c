/* One thread cannot unwind all the samples of many busy cores. But records must be decoded in
 * order, because any of them may change a process's mappings, and any stack may need a binary to be
 * read.
 *
 * So the unwinding is speculative. A backlog is cut into one part for each thread. While the
 * decoder waits, the threads unwind their parts with the mappings as they were before the backlog,
 * and with only the sites that are already known. They write nothing that is shared, so there are
 * no locks. Then the decoder goes through the records in order. It takes a prepared stack if every
 * site in it was known and the process's mappings still have the same id. Otherwise it unwinds that
 * sample itself, which also makes the new sites known for the next backlog.
 *
 * Either way, a sample gets the stack that one thread would have given it. At worst it is unwound
 * twice. */
#include "records/parallel-unwind.h"

#include "base/bulk.h"

/* What one thread works with. Both are NULL until it first runs. */
typedef struct {
  FwStacks *reader;
  GArray *frames; /* the FwFrame pointers of all its stacks, one stack after another */
} Part;

typedef struct {
  guint64 mappings_id; /* those that it was unwound with */
  guint part;
  guint first_frame; /* in that part's frames */
  guint n_frames;    /* 0 if the stack is not ready */
} PreparedStack;

struct FwParallelUnwinder {
  FwMachine *machine;
  FwStacks *stacks;
  FwParseFunc parse;
  gconstpointer parse_data;
  const FwRecord *records;
  PreparedStack *prepared; /* one for each record */
  Part parts[FW_MAX_PARTS];
};

FwParallelUnwinder *
fw_parallel_unwinder_new(FwMachine *machine, FwStacks *stacks, FwParseFunc parse,
                         gconstpointer data)
{
  FwParallelUnwinder *unwinder = g_new(FwParallelUnwinder, 1);

  *unwinder = (FwParallelUnwinder){
      .machine = machine,
      .stacks = stacks,
      .parse = parse,
      .parse_data = data,
  };
  return unwinder;
}

void
fw_parallel_unwinder_free(FwParallelUnwinder *unwinder)
{
  for (guint i = 0; i < FW_MAX_PARTS; i++) {
    g_free(unwinder->parts[i].reader);
    g_clear_pointer(&unwinder->parts[i].frames, g_array_unref);
  }
  g_free(unwinder->prepared);
  g_free(unwinder);
}

static PreparedStack
prepare_stack(const FwParallelUnwinder *unwinder, guint part_number, FwRecord record)
{
  const Part *part = &unwinder->parts[part_number];
  guint first_frame = part->frames->len;
  const struct perf_event_attr *attr;
  FwRawSample raw;
  FwSample sample;

  attr = unwinder->parse(unwinder->parse_data, record, &raw);
  if (!attr)
    return (PreparedStack){0};
  fw_stacks_enter(part->reader, unwinder->machine, raw.values.slot[FW_FIELD_PID]);
  fw_stacks_resolve(part->reader, attr, &raw, &sample);
  if (part->reader->has_missed)
    return (PreparedStack){0};

  g_array_append_vals(part->frames, sample.frames, sample.n_frames);
  return (PreparedStack){
      .mappings_id = part->reader->mappings_id,
      .part = part_number,
      .first_frame = first_frame,
      .n_frames = sample.n_frames,
  };
}

static void
unwind_part(gpointer data, guint part_number, gsize from, gsize to)
{
  FwParallelUnwinder *unwinder = data;
  Part *part = &unwinder->parts[part_number];

  if (!part->reader) {
    part->reader = fw_stacks_new_reader(unwinder->stacks);
    part->frames = g_array_new(FALSE, FALSE, sizeof(FwFrame *));
  }
  g_array_set_size(part->frames, 0);
  for (gsize i = from; i < to; i++)
    unwinder->prepared[i] = prepare_stack(unwinder, part_number, unwinder->records[i]);
}

void
fw_parallel_unwinder_unwind(FwParallelUnwinder *unwinder, const FwRecord *records, guint n_records,
                            guint n_threads)
{
  unwinder->records = records;
  unwinder->prepared = g_renew(PreparedStack, unwinder->prepared, n_records);
  fw_bulk_run(n_records, MIN(n_threads, FW_MAX_PARTS), unwind_part, unwinder);
}

void
fw_parallel_unwinder_deliver(const FwParallelUnwinder *unwinder, guint index, FwSample *sample)
{
  const PreparedStack *stack = &unwinder->prepared[index];
  GArray *frames = unwinder->parts[stack->part].frames;

  if (stack->n_frames == 0 || stack->mappings_id != unwinder->stacks->mappings_id)
    return;
  sample->frames = &g_array_index(frames, FwFrame *, stack->first_frame);
  sample->n_frames = stack->n_frames;
}
