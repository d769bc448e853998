/* The bytes that are held rise only when a block is allocated, so the peak is at such a time. One
 * sweep takes the blocks in the order of their allocation, and keeps those that are held in a queue
 * by the time of their end. Before a block is added, all that have ended by then are taken out.
 *
 * A recording's blocks are nearly always in that order already. So the sweep takes O(n log h) time
 * and O(h) memory, where h is the most blocks that were held at once. */
#include "analysis/heap/peak.h"

#include "base/time-queue.h"

static guint64
time_of(const FwProfile *profile, guint32 sample)
{
  return fw_profile_value(profile, sample, FW_FIELD_TIME);
}

static int
earliest_first(gconstpointer left, gconstpointer right, gpointer profile)
{
  return FW_COMPARE(time_of(profile, *(const guint32 *)left),
                    time_of(profile, *(const guint32 *)right));
}

/* A copy of @samples in the order of time, or NULL if they are in that order. */
static guint32 *
sort_if_needed(const FwProfile *profile, const guint32 *samples, guint32 n_samples)
{
  for (guint32 i = 1; i < n_samples; i++) {
    if (earliest_first(&samples[i - 1], &samples[i], (gpointer)profile) > 0) {
      guint32 *sorted = g_memdup2(samples, n_samples * sizeof *samples);

      qsort_r(sorted, n_samples, sizeof *sorted, earliest_first, (gpointer)profile);
      return sorted;
    }
  }
  return NULL;
}

FwHeapPeak
fw_heap_find_peak_of(const FwProfile *profile, const guint32 *given, guint32 n_samples)
{
  g_autofree guint32 *sorted = sort_if_needed(profile, given, n_samples);
  const guint32 *samples = sorted ? sorted : given;
  guint64 last_time = 0;
  FwHeapPeak peak = {.time_ns = profile->start_ns};
  FwTimeQueue held = {0};
  guint64 bytes = 0;

  if (n_samples > 0)
    last_time = time_of(profile, samples[n_samples - 1]);
  for (guint32 i = 0; i < n_samples; i++) {
    guint32 sample = samples[i];
    guint64 now = time_of(profile, sample);
    guint64 end = fw_profile_value(profile, sample, FW_FIELD_HELD_UNTIL);

    if (end <= now)
      continue;
    while (held.length > 0 && held.items[0].time <= now)
      bytes -= fw_profile_cost(profile, GPOINTER_TO_UINT(fw_time_queue_pop(&held).data));
    /* A block that outlasts the sweep need not wait in the queue. */
    if (end <= last_time)
      fw_time_queue_push(&held, end, GUINT_TO_POINTER(sample));
    bytes += fw_profile_cost(profile, sample);
    if (bytes > peak.bytes)
      peak = (FwHeapPeak){.time_ns = now, .bytes = bytes};
  }
  fw_time_queue_clear(&held);
  return peak;
}

FwHeapPeak
fw_heap_find_peak(const FwSelection *selection)
{
  return fw_heap_find_peak_of(selection->profile, selection->samples, selection->n_samples);
}
