/* Value blocks.
 *
 * The plot of a watched variable draws, for each column of pixels, a line from the least to the
 * greatest value in that column, so that one stray value among millions stays visible. Reading
 * every value for every frame would be too slow. The values are therefore cut into blocks of
 * BLOCK_LENGTH, and the range of each block is worked out once. A query reads single values only at
 * its two ends, and one range for each whole block between them.
 *
 * The answer is exact. A query over n values takes at most n / BLOCK_LENGTH + 2 × BLOCK_LENGTH
 * steps, and the blocks take less than 2% of the memory of the values. */
#include "analysis/watch/history.h"

#include "base/bulk.h"

#include <math.h>

#define BLOCK_LENGTH 128

static int
compare_samples(gconstpointer left, gconstpointer right, gpointer profile)
{
  const guint32 *a = left, *b = right;

  return fw_hit_compare(profile, *a, *b);
}

static FwHitList
list_hits(const FwProfile *profile, const FwEvent *event)
{
  FwHitList hits = fw_hit_list_new(event->counts.kept);

  for (guint32 sample = 0; sample < profile->n_samples; sample++)
    if (fw_profile_event_index(profile, sample) == event->index)
      hits.samples[hits.length++] = sample;
  g_qsort_with_data(hits.samples, (int)hits.length, sizeof *hits.samples, compare_samples,
                    (gpointer)profile);
  for (guint i = 0; i < hits.length; i++)
    hits.times[i] = fw_hit_time(profile, hits.samples[i]);
  return hits;
}

static FwValueRange
range_of_one(double value)
{
  return (FwValueRange){.least = value, .greatest = value};
}

static void
widen(FwValueRange *range, FwValueRange more)
{
  range->least = MIN(range->least, more.least);
  range->greatest = MAX(range->greatest, more.greatest);
}

static void
append_value(FwHistory *history, guint64 time, guint32 sample, double value)
{
  guint index = history->valued.length;
  FwValueRange *block = &history->blocks[index / BLOCK_LENGTH];

  if (index % BLOCK_LENGTH == 0)
    *block = range_of_one(value);
  else
    widen(block, range_of_one(value));
  history->values[index] = value;
  fw_hit_list_append(&history->valued, time, sample);
}

static void
read_values(FwHistory *history, const FwProfile *profile, const FwWatch *watch)
{
  const FwHitList *hits = &history->hits;

  history->valued = fw_hit_list_new(hits->length);
  history->values = fw_bulk_new(double, hits->length);
  history->blocks = g_new0(FwValueRange, hits->length / BLOCK_LENGTH + 1);
  for (guint i = 0; i < hits->length; i++) {
    guint32 sample = hits->samples[i];
    double value;

    if (!fw_profile_has(profile, sample, FW_FIELD_VALUE))
      continue;
    value = fw_value_to_real(watch->type, fw_profile_value(profile, sample, FW_FIELD_VALUE));
    if (isfinite(value))
      append_value(history, hits->times[i], sample, value);
  }
}

static gpointer
read_histories(const FwProfile *profile, gconstpointer unused)
{
  FwHistory *histories = g_atomic_rc_box_alloc0(profile->events->len * sizeof *histories);

  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];

    if (!event->watch.access)
      continue;
    histories[i].hits = list_hits(profile, event);
    histories[i].spans = fw_span_lists_new(profile, event);
    if (fw_watch_is_scalar(&event->watch))
      read_values(&histories[i], profile, &event->watch);
  }
  return histories;
}

static void
clear_histories(gpointer data)
{
  FwHistory *histories = data;
  gsize n_histories = g_atomic_rc_box_get_size(histories) / sizeof *histories;

  for (gsize i = 0; i < n_histories; i++) {
    fw_hit_list_clear(&histories[i].hits);
    fw_hit_list_clear(&histories[i].valued);
    fw_span_lists_clear(&histories[i].spans);
    g_free(histories[i].values);
    g_free(histories[i].blocks);
  }
}

FwHistory *
fw_histories_acquire(FwProfile *profile)
{
  return fw_profile_memo(profile, FW_MEMO_HITS, 0, read_histories, clear_histories, NULL);
}

void
fw_histories_release(FwHistory *histories)
{
  g_atomic_rc_box_release_full(histories, clear_histories);
}

FwValueRange
fw_history_value_range(const FwHistory *history, guint first, guint end)
{
  FwValueRange range = range_of_one(history->values[first]);
  guint at = first;

  while (at < end) {
    if (at % BLOCK_LENGTH == 0 && end - at >= BLOCK_LENGTH) {
      widen(&range, history->blocks[at / BLOCK_LENGTH]);
      at += BLOCK_LENGTH;
    } else {
      widen(&range, range_of_one(history->values[at]));
      at++;
    }
  }
  return range;
}
