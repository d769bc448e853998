/* What each thread did, in order of time: the data of the Timeline. It never changes, so any thread
 * may read it. Times are nanoseconds since the start of the recording.
 *
 * A thread is a list of *slices* that do not overlap. A wait's slice is measured. A sample is only
 * an instant, so its slice is inferred. The slices that the filter leaves out are there too, and
 * marked: without them a thread would seem to have run. */
#pragma once

#include "analysis/select/selection.h"
#include "analysis/waits/chart-slices.h"

/* The time that some slices take, by state. */
typedef struct {
  guint64 covered[FW_N_STATES];
  /* What short waits stand for beyond their own length. It lies somewhere between the waits. */
  guint64 unseen[FW_N_STATES];
} FwStateTimes;

#define FW_SLICES_IN_BLOCK 32

typedef struct {
  const FwTask *task; /* its last, if it has changed its name */
  FwSlice *slices;
  guint32 n_slices; /* at least one */
  guint32 n_selected;
  /* How many calls nearly all of its stacks fit into. */
  guint usual_depth;
  /* The index. Entry N adds up the slices before number N × FW_SLICES_IN_BLOCK. */
  FwStateTimes *before_block;
  FwStateTimes total;
} FwChartThread;

typedef struct {
  FwSelection *selection; /* what matches the filter, of all events */
  const FwEvent *sampled; /* the event that says what ran, or NULL */
  const FwEvent *waits;   /* or NULL */
  FwChartThread *threads; /* by process id, and then by thread id */
  guint n_threads;
  gboolean has_chosen_threads; /* the filter asks about them */
  guint32 *thread_of_task;     /* 1 + its index, or 0 */
  guint32 *shown_stacks;       /* as from fw_transforms_map_stacks() */
} FwChart;

/* Its samples are those of the event of @selection, or of the CPU's clock if that event is the
 * waits. Samples without a time are left out. */
FwChart *fw_chart_new(FwSelection *selection);
void fw_chart_free(FwChart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwChart, fw_chart_free)

void fw_state_times_add(FwStateTimes *times, const FwChart *chart, const FwSlice *slice);

/* What the transforms leave of @stack. */
static inline guint32
fw_chart_shown_stack(const FwChart *chart, guint32 stack)
{
  return chart->shown_stacks ? chart->shown_stacks[stack] : stack;
}

/* The index of the first slice that ends after @ns, or the number of slices. */
static inline guint32
fw_chart_slice_after(const FwChartThread *thread, guint64 ns)
{
  return fw_slices_count_ended(thread->slices, thread->n_slices, ns);
}

/* When @sample was taken, or when that wait began. */
guint64 fw_chart_time_of(const FwChart *chart, guint32 sample);

/* The slice of @sample, which may be any number; or NULL. */
const FwSlice *fw_chart_find_sample(const FwChart *chart, guint32 sample);

/* The event in which to look for the functions of @slice; NULL if that of the selection will do. */
const FwEvent *fw_chart_event_of(const FwChart *chart, const FwSlice *slice);

/* The index of the thread that has @slice. */
guint fw_chart_thread_of(const FwChart *chart, const FwSlice *slice);

/* Whether some of its waits were kept by chance, and stand for others. */
gboolean fw_chart_has_unseen_waits(const FwChartThread *thread);

/* The time in each state, from the thread's first slice to its last. Short waits count for what
 * they stand for. Returns the length of that time. */
guint64 fw_chart_divide_life(const FwChart *chart, const FwChartThread *thread,
                             guint64 times[FW_N_STATES]);
