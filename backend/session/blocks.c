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

static void
allocate_column(FwProfile *profile, FwField field)
{
  FwProfileColumn *column = &profile->columns[field];

  column->width = fw_term_for_field(field)->width;
  column->values = fw_bulk_alloc(profile->n_samples, column->width);
  column->present = fw_bulk_new(guint64, profile->n_samples / 64 + 1);
}

static inline void
set_value(FwProfile *profile, guint32 sample, FwField field, guint64 value)
{
  const FwProfileColumn *column = &profile->columns[field];

  if (column->width == sizeof(guint8))
    ((guint8 *)column->values)[sample] = value;
  else
    ((guint64 *)column->values)[sample] = value;
  column->present[sample / 64] |= 1ULL << (sample % 64);
}

/* Whatever the file says, no block ends before its start. */
static void
derive_part(gpointer data, guint part, gsize from, gsize to)
{
  const Derivation *derivation = data;
  FwProfile *profile = derivation->profile;

  for (guint32 sample = from; sample < to; sample++) {
    guint64 time = fw_profile_value(profile, sample, FW_FIELD_TIME);
    gboolean is_live = !fw_profile_has(profile, sample, FW_FIELD_FREED);
    guint64 end;

    if (profile->event[sample] != profile->heap->index)
      continue;
    if (is_live)
      end = find_program_end(derivation, profile->tasks[profile->task[sample]].pid, time);
    else
      end = fw_profile_value(profile, sample, FW_FIELD_FREED);
    end = MAX(end, time);

    set_value(profile, sample, FW_FIELD_LIVE, is_live);
    set_value(profile, sample, FW_FIELD_HELD_UNTIL, end);
    if (!is_live)
      set_value(profile, sample, FW_FIELD_LIFETIME, end - time);
  }
}

void
fw_blocks_derive_columns(FwProfile *profile)
{
  g_autoptr(GArray) ends = NULL;

  if (!profile->heap || profile->heap->counts.kept == 0)
    return;
  ends = list_program_ends(profile);
  allocate_column(profile, FW_FIELD_LIVE);
  allocate_column(profile, FW_FIELD_HELD_UNTIL);
  if (profile->columns[FW_FIELD_FREED].values)
    allocate_column(profile, FW_FIELD_LIFETIME);
  fw_bulk_pass(profile->n_samples, derive_part, &(Derivation){.profile = profile, .ends = ends});
}
