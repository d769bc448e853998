/* A block that was never freed is held until the program that allocated it ends, by an exit or an
 * exec. All such moments are sorted by process and time, and a block's is the first one of its
 * process that is not before it. That is also right for a pid that was used twice. */
#include "session/blocks.h"

#include "base/bulk.h"
#include "model/execution.h"

typedef struct {
  gint64 pid;
  guint64 time;
} ProgramEnd;

typedef struct {
  FwProfile *profile;
  GArray *ends; /* ProgramEnd, sorted */
} Derivation;

static int
compare_ends(gconstpointer first, gconstpointer second)
{
  const ProgramEnd *a = first;
  const ProgramEnd *b = second;

  return a->pid != b->pid ? FW_COMPARE(a->pid, b->pid) : FW_COMPARE(a->time, b->time);
}

static GArray *
list_program_ends(const FwProfile *profile)
{
  GArray *ends = g_array_new(FALSE, FALSE, sizeof(ProgramEnd));

  for (guint32 id = 1; id < profile->n_executions; id++) {
    const FwExecution *execution = &profile->executions[id];
    ProgramEnd exec = {.pid = execution->pid, .time = execution->exec_ns};
    ProgramEnd end = {.pid = execution->pid, .time = execution->end_ns};

    if (execution->exec_ns > 0)
      g_array_append_val(ends, exec);
    if (execution->end_ns >= 0)
      g_array_append_val(ends, end);
  }
  g_array_sort(ends, compare_ends);
  return ends;
}

/* When the program that ran in @pid at @time ended, or else the recording. */
static guint64
find_program_end(const Derivation *derivation, gint64 pid, guint64 time)
{
  const ProgramEnd *ends = (const ProgramEnd *)derivation->ends->data;
  const ProgramEnd wanted = {.pid = pid, .time = time};
  guint low = 0;
  guint high = derivation->ends->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (compare_ends(&ends[middle], &wanted) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  if (low < derivation->ends->len && ends[low].pid == pid)
    return MIN(ends[low].time, derivation->profile->end_ns);
  return derivation->profile->end_ns;
}

/* One segment of a column, before it is packed. */
typedef struct {
  guint64 values[FW_SEGMENT_SAMPLES];
  guint64 present[FW_SEGMENT_WORDS];
} Unpacked;

static inline void
set_value(Unpacked *unpacked, guint index, guint64 value)
{
  unpacked->values[index] = value;
  unpacked->present[index / 64] |= 1ULL << (index % 64);
}

static void
pack(const FwPackedColumn *column, gsize start, const Unpacked *unpacked, guint n_samples)
{
  if (column->segments)
    fw_segment_pack(&column->segments[start / FW_SEGMENT_SAMPLES], unpacked->values,
                    unpacked->present, n_samples);
}

/* Whatever the file says, no block ends before its start. */
static void
derive_segment(const Derivation *derivation, gsize start, guint n_samples)
{
  FwProfile *profile = derivation->profile;
  Unpacked live = {0}, held_until = {0}, lifetime = {0};

  for (guint i = 0; i < n_samples; i++) {
    guint32 sample = start + i;
    guint64 time = fw_profile_value(profile, sample, FW_FIELD_TIME);
    gboolean is_live = !fw_profile_has(profile, sample, FW_FIELD_FREED);
    guint64 end;

    if (fw_profile_event(profile, sample) != profile->heap)
      continue;
    if (is_live)
      end = find_program_end(derivation, fw_profile_task(profile, sample)->pid, time);
    else
      end = fw_profile_value(profile, sample, FW_FIELD_FREED);
    end = MAX(end, time);

    set_value(&live, i, is_live);
    set_value(&held_until, i, end);
    if (!is_live)
      set_value(&lifetime, i, end - time);
  }
  pack(&profile->columns[FW_FIELD_LIVE], start, &live, n_samples);
  pack(&profile->columns[FW_FIELD_HELD_UNTIL], start, &held_until, n_samples);
  pack(&profile->columns[FW_FIELD_LIFETIME], start, &lifetime, n_samples);
}

static void
derive_part(gpointer derivation, guint part, gsize from, gsize to)
{
  for (gsize start = from; start < to; start += FW_SEGMENT_SAMPLES)
    derive_segment(derivation, start, fw_segment_length(start, to));
}

void
fw_blocks_derive_columns(FwProfile *profile)
{
  g_autoptr(GArray) ends = NULL;

  if (!profile->heap || profile->heap->counts.kept == 0)
    return;
  ends = list_program_ends(profile);
  fw_packed_init(&profile->columns[FW_FIELD_LIVE], profile->n_samples);
  fw_packed_init(&profile->columns[FW_FIELD_HELD_UNTIL], profile->n_samples);
  if (profile->columns[FW_FIELD_FREED].segments)
    fw_packed_init(&profile->columns[FW_FIELD_LIFETIME], profile->n_samples);
  fw_bulk_pass(profile->n_samples, derive_part, &(Derivation){.profile = profile, .ends = ends});
}
