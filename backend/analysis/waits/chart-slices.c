/* From samples to slices.
 *
 * A thread's samples are sorted by time. Waits keep their measured extent. A
 * sample that falls within a wait is dropped, since the two cannot both be true. Each other sample
 * then grows from its instant towards its neighbours. Timers jitter, so two samples that are at
 * most two periods apart meet halfway, and a sample reaches a wait that is at most one period away.
 * Otherwise it grows by half a period, and a gap remains in which no stack is known. */
#include "analysis/waits/chart-slices.h"

#include <stdlib.h>

/* Of a sample whose event is no clock, and whose thread has no other sample. */
#define LONE_SAMPLE_NS 1000
#define MAX_GAPS_FOR_MEDIAN 1024

/* Of two that start together, the wait is first. */
static int
compare_slices(const void *first, const void *second)
{
  const FwSlice *a = first, *b = second;

  if (a->start_ns != b->start_ns)
    return a->start_ns < b->start_ns ? -1 : 1;
  if (a->is_wait != b->is_wait)
    return a->is_wait ? -1 : 1;
  return (a->sample > b->sample) - (a->sample < b->sample);
}

static void
sort_slices(FwSlice *slices, guint32 n_slices)
{
  for (guint32 i = 1; i < n_slices; i++) {
    if (compare_slices(&slices[i - 1], &slices[i]) > 0) {
      qsort(slices, n_slices, sizeof(FwSlice), compare_slices);
      return;
    }
  }
}

/* A slice loses the time that an earlier one has, and is dropped if none is left. Returns how many
 * remain. */
static guint32
remove_overlaps(FwSlice *slices, guint32 n_slices)
{
  guint64 taken_until = 0;
  guint32 n_kept = 0;

  for (guint32 i = 0; i < n_slices; i++) {
    FwSlice slice = slices[i];

    if (slice.end_ns <= taken_until)
      continue;
    slice.start_ns = MAX(slice.start_ns, taken_until);
    taken_until = slice.end_ns;
    slices[n_kept++] = slice;
  }
  return n_kept;
}

static int
compare_gaps(const void *first, const void *second)
{
  gint64 a = *(const gint64 *)first, b = *(const gint64 *)second;

  return (a > b) - (a < b);
}

/* The median time between neighbouring samples. It stands in for the period of an event that is no
 * clock. */
static guint64
find_usual_gap(const FwSlice *slices, guint32 n_slices)
{
  guint32 stride = n_slices / MAX_GAPS_FOR_MEDIAN + 1;
  gint64 gaps[MAX_GAPS_FOR_MEDIAN];
  guint n_gaps = 0;

  for (gsize i = 1; i < n_slices; i += stride) {
    const FwSlice *before = &slices[i - 1], *after = &slices[i];

    if (!before->is_wait && !after->is_wait)
      gaps[n_gaps++] = (gint64)(after->start_ns - before->start_ns);
  }
  if (n_gaps == 0)
    return LONE_SAMPLE_NS;
  qsort(gaps, n_gaps, sizeof *gaps, compare_gaps);
  return gaps[(n_gaps - 1) / 2];
}

/* How much of the @gap to its @neighbour a sample takes. */
static guint64
reach(guint64 period, guint64 gap, const FwSlice *neighbour)
{
  if (neighbour->is_wait)
    return gap <= period ? gap : period / 2;
  return gap / 2 <= period ? gap / 2 : period / 2;
}

static void
grow_samples(FwSlice *slices, guint32 n_slices, const FwProfile *profile, const FwEvent *sampled)
{
  guint64 duration = profile->end_ns - profile->start_ns + 1;
  double unit_ns = fw_event_nanoseconds(sampled);
  gboolean has_periods = unit_ns > 0 && FW_HAS(profile->fields, FW_FIELD_PERIOD);
  guint64 usual_gap = has_periods ? 0 : find_usual_gap(slices, n_slices);
  guint64 previous_end = 0; /* as it was before it grew */

  for (guint32 i = 0; i < n_slices; i++) {
    FwSlice *slice = &slices[i];
    FwSlice instant = *slice;
    guint64 period = usual_gap;

    if (slice->is_wait) {
      previous_end = slice->end_ns;
      continue;
    }
    if (has_periods)
      period =
          (guint64)MIN((double)fw_profile_cost(profile, slice->sample) * unit_ns, (double)duration);
    if (i == 0)
      slice->start_ns -= MIN(period / 2, instant.start_ns);
    else
      slice->start_ns -= reach(period, instant.start_ns - previous_end, slice - 1);
    /* Halving an odd gap leaves a nanosecond. */
    if (i > 0 && slice->start_ns == slice[-1].end_ns + 1)
      slice->start_ns--;
    if (i + 1 == n_slices)
      slice->end_ns = MIN(instant.end_ns + period / 2, duration);
    else
      slice->end_ns += reach(period, slice[1].start_ns - instant.end_ns, slice + 1);
    previous_end = instant.end_ns;
  }
}

guint32
fw_slices_arrange(FwSlice *slices, guint32 n_slices, const FwProfile *profile,
                  const FwEvent *sampled)
{
  guint32 n_left;

  sort_slices(slices, n_slices);
  n_left = remove_overlaps(slices, n_slices);
  if (sampled)
    grow_samples(slices, n_left, profile, sampled);
  return n_left;
}

guint32
fw_slices_count_ended(const FwSlice *slices, guint32 n_slices, guint64 ns)
{
  guint32 low = 0, high = n_slices;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if (slices[middle].end_ns <= ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
