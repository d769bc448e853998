/* What a sample of the heap stands for, and the ways to weigh such samples. model/heap.h says what
 * the samples are. Any thread. */
#pragma once

#include "model/profile.h"

typedef enum {
  FW_MEASURE_ALLOCATED, /* the bytes of all blocks */
  FW_MEASURE_PEAK,      /* of those that were held when the most bytes were */
  FW_MEASURE_END,       /* of those that were never freed */
  FW_MEASURE_COUNT,     /* the number of all blocks */
  FW_N_MEASURES
} FwMeasure;

/* The unit of the event that a selection has while it counts blocks. */
#define FW_BLOCKS_UNIT "allocations"

/* Whether @event is the heap of @profile, in bytes or in blocks. */
static inline gboolean
fw_profile_is_heap_event(const FwProfile *profile, const FwEvent *event)
{
  return profile->heap && event->index == profile->heap->index;
}

/* Whether blocks were drawn by chance, so that every sum over the heap is an estimate. */
static inline gboolean
fw_profile_heap_is_sampled(const FwProfile *profile)
{
  return profile->heap && profile->heap->period != FW_HEAP_EVERY_BLOCK;
}

/* The same as a word for programs. */
static inline const char *
fw_profile_heap_basis(const FwProfile *profile)
{
  return fw_profile_heap_is_sampled(profile) ? "estimated" : "measured";
}

/* How many blocks @sample stands for. That is period / size, which is seldom whole. It is rounded
 * up or down by a lot that depends only on the sample, so that sums are unbiased, and the same in
 * every view. */
guint64 fw_block_count(const FwProfile *profile, guint32 sample);

static inline gboolean
fw_block_is_freed(const FwProfile *profile, guint32 sample)
{
  return fw_profile_has(profile, sample, FW_FIELD_FREED);
}

static inline gboolean
fw_block_is_held_at(const FwProfile *profile, guint32 sample, guint64 time_ns)
{
  return fw_profile_value(profile, sample, FW_FIELD_TIME) <= time_ns &&
         fw_profile_value(profile, sample, FW_FIELD_HELD_UNTIL) > time_ns;
}

/* Its lifetime, or for a block that was never freed how long it was held. */
static inline guint64
fw_block_time_held(const FwProfile *profile, guint32 sample)
{
  guint64 start = fw_profile_value(profile, sample, FW_FIELD_TIME);

  return MAX(fw_profile_value(profile, sample, FW_FIELD_HELD_UNTIL), start) - start;
}

/* The filter for fw_block_is_held_at(), such as "time <= 1.25s && held_until > 1.25s". */
char *fw_held_at_clause(const FwProfile *profile, guint64 time_ns);

/* The filter for the blocks that were never freed. */
#define FW_LIVE_CLAUSE "live"

/* Such as "Live at the peak". It is translated. */
const char *fw_measure_title(FwMeasure measure);

/* As in `--measure`, and then NULL. */
extern const char *const fw_measure_names[FW_N_MEASURES + 1];

/* Sums over samples of the heap. */
typedef struct {
  guint64 samples;
  guint64 bytes, blocks; /* that the samples stand for */
  double variance;       /* of @bytes as an estimate; 0 if no block was drawn by chance */
} FwBlockSum;

void fw_block_sum_add(FwBlockSum *sum, const FwProfile *profile, guint32 sample);
void fw_block_sum_merge(FwBlockSum *sum, const FwBlockSum *more);

/* The true bytes are within this of the sum's, 19 times in 20. It is rough for a few samples. */
guint64 fw_block_sum_margin(const FwBlockSum *sum);

/* What @sample adds to the variance of a sum in which it has @cost, as bytes or as blocks. */
double fw_block_variance(const FwProfile *profile, guint32 sample, guint64 cost);

/* The margin as a share of @estimate, such as "±3%". */
char *fw_format_margin(guint64 estimate, double variance);
