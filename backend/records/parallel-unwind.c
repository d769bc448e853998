#include "records/parallel-unwind.h"

#include "base/bulk.h"

typedef struct {
  guint64 layout;
  guint part, first, n_frames; /* in that part's frames; none if it is not ready */
} Result;

struct FwParallelUnwinder {
  FwMachine *machine;
  FwStacks *stacks;
  FwParseFunc parse;
  gconstpointer data;
  const FwRecord *records;
  Result *results;
  struct {
    FwStacks *follower;
    GArray *frames;
  } parts[FW_MAX_PARTS];
};

FwParallelUnwinder *
fw_parallel_unwinder_new(FwMachine *machine, FwStacks *stacks, FwParseFunc parse,
                         gconstpointer data)
{
  return g_memdup2(&(FwParallelUnwinder){machine, stacks, parse, data}, sizeof(FwParallelUnwinder));
}

void
fw_parallel_unwinder_free(FwParallelUnwinder *unwinder)
{
  for (guint part = 0; part < FW_MAX_PARTS; part++) {
    g_free(unwinder->parts[part].follower);
    g_clear_pointer(&unwinder->parts[part].frames, g_array_unref);
  }
  g_free(unwinder->results);
  g_free(unwinder);
}

static void
unwind_part(gpointer data, guint part, gsize from, gsize to)
{
  FwParallelUnwinder *unwinder = data;
  FwStacks *stacks = unwinder->parts[part].follower =
      unwinder->parts[part].follower ?: fw_stacks_new_follower(unwinder->stacks);
  GArray *frames = unwinder->parts[part].frames =
      unwinder->parts[part].frames ?: g_array_new(FALSE, FALSE, sizeof(FwFrame *));

  g_array_set_size(frames, 0);
  for (gsize i = from; i < to; i++) {
    FwRawSample raw;
    const struct perf_event_attr *attr =
        unwinder->parse(unwinder->data, unwinder->records[i], &raw);
    FwSample sample;

    unwinder->results[i] = (Result){0};
    if (!attr)
      continue;
    fw_stacks_enter(stacks, unwinder->machine, raw.values.slot[FW_FIELD_PID]);
    fw_stacks_resolve(stacks, attr, &raw, &sample);
    unwinder->results[i] =
        (Result){stacks->layout, part, frames->len, stacks->has_missed ? 0 : sample.n_frames};
    g_array_append_vals(frames, sample.frames, unwinder->results[i].n_frames);
  }
}

void
fw_parallel_unwinder_unwind(FwParallelUnwinder *unwinder, const FwRecord *records, guint n_records,
                            guint n_threads)
{
  unwinder->records = records;
  unwinder->results = g_renew(Result, unwinder->results, n_records);
  fw_bulk_run(n_records, MIN(n_threads, FW_MAX_PARTS), unwind_part, unwinder);
}

void
fw_parallel_unwinder_deliver(const FwParallelUnwinder *unwinder, guint index, FwSample *sample)
{
  const Result *result = &unwinder->results[index];

  if (result->n_frames && result->layout == unwinder->stacks->layout) {
    sample->frames = &g_array_index(unwinder->parts[result->part].frames, FwFrame *, result->first);
    sample->n_frames = result->n_frames;
  }
}
