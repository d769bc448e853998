#include "records/parallel-unwind.h"

#include "base/bulk.h"

typedef struct {
  guint64 layout;
  guint part, first, n_frames; /* in that part's frames; none if it is not ready */
} Result;

struct FwCrew {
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

FwCrew *
fw_crew_new(FwMachine *machine, FwStacks *stacks, FwParseFunc parse, gconstpointer data)
{
  return g_memdup2(&(FwCrew){machine, stacks, parse, data}, sizeof(FwCrew));
}

void
fw_crew_free(FwCrew *crew)
{
  for (guint part = 0; part < FW_MAX_PARTS; part++) {
    g_free(crew->parts[part].follower);
    g_clear_pointer(&crew->parts[part].frames, g_array_unref);
  }
  g_free(crew->results);
  g_free(crew);
}

static void
unwind_part(gpointer data, guint part, gsize from, gsize to)
{
  FwCrew *crew = data;
  FwStacks *stacks = crew->parts[part].follower =
      crew->parts[part].follower ?: fw_stacks_new_follower(crew->stacks);
  GArray *frames = crew->parts[part].frames =
      crew->parts[part].frames ?: g_array_new(FALSE, FALSE, sizeof(FwFrame *));

  g_array_set_size(frames, 0);
  for (gsize i = from; i < to; i++) {
    FwRawSample raw;
    const struct perf_event_attr *attr = crew->parse(crew->data, crew->records[i], &raw);
    FwSample sample;

    crew->results[i] = (Result){0};
    if (!attr)
      continue;
    fw_stacks_enter(stacks, crew->machine, raw.values.slot[FW_FIELD_PID]);
    fw_stacks_resolve(stacks, attr, &raw, &sample);
    crew->results[i] =
        (Result){stacks->layout, part, frames->len, stacks->has_missed ? 0 : sample.n_frames};
    g_array_append_vals(frames, sample.frames, crew->results[i].n_frames);
  }
}

void
fw_crew_unwind(FwCrew *crew, const FwRecord *records, guint n_records, guint n_threads)
{
  crew->records = records;
  crew->results = g_renew(Result, crew->results, n_records);
  fw_bulk_run(n_records, MIN(n_threads, FW_MAX_PARTS), unwind_part, crew);
}

void
fw_crew_deliver(const FwCrew *crew, guint index, FwSample *sample)
{
  const Result *result = &crew->results[index];

  if (result->n_frames && result->layout == crew->stacks->layout) {
    sample->frames = &g_array_index(crew->parts[result->part].frames, FwFrame *, result->first);
    sample->n_frames = result->n_frames;
  }
}
