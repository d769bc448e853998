/* One number of every sample, packed. A column never changes once it is filled, so any thread may
 * read it.
 *
 * Samples that follow each other are much alike: their times are close, and they have the same
 * period and a few CPUs. So a column is cut into segments. Each stores its lowest value once, and
 * for each sample the distance from that, in as few bits as the greatest distance needs. A constant
 * takes no bits at all. Any sample can still be read at once, and a filter can decide a whole
 * segment by its range. */
#pragma once

#include "base/base.h"

#define FW_SEGMENT_SAMPLES 1024U
#define FW_SEGMENT_WORDS (FW_SEGMENT_SAMPLES / 64)
#define FW_SEGMENTS(n_samples) (((gsize)(n_samples) + FW_SEGMENT_SAMPLES - 1) / FW_SEGMENT_SAMPLES)

/* A sample that lacks the number has the value 0. So a zeroed segment is one that none has. */
typedef struct {
  /* The values are from @base to @base + @span. That may wrap round, so that the kernel's addresses
   * are near to a program's. */
  guint64 base, span;
  guint64 mask;      /* of @width bits */
  guint8 *distances; /* little-endian; NULL if @width is 0 */
  guint64 *present;  /* a bit for each sample that has the number; NULL if all have it, or none */
  guint width;
  gboolean is_full; /* all have it */
} FwSegment;

typedef struct {
  FwSegment *segments; /* NULL if no sample has the number */
  gsize n_segments;
} FwPackedColumn;

/* No sample has the number until its segment is packed. */
void fw_packed_init(FwPackedColumn *column, guint32 n_samples);
void fw_packed_clear(FwPackedColumn *column);

/* Fills a zeroed @segment. @present has a bit for each of @values, or is NULL if all are. */
void fw_segment_pack(FwSegment *segment, const guint64 *values, const guint64 *present,
                     guint n_values);

static inline guint64
fw_segment_value(const FwSegment *segment, guint index)
{
  gsize bit = (gsize)index * segment->width;
  guint64 word;

  if (segment->width == 0)
    return segment->base;
  memcpy(&word, segment->distances + bit / 8, sizeof word);
  return segment->base + (GUINT64_FROM_LE(word) >> bit % 8 & segment->mask);
}

/* The bits of the samples 64 × @word and up that have the number. Those beyond the column's last
 * sample mean nothing. */
static inline guint64
fw_segment_presence(const FwSegment *segment, guint word)
{
  if (segment->present)
    return segment->present[word];
  return segment->is_full ? G_MAXUINT64 : 0;
}

/* The segment that has @sample. */
static inline const FwSegment *
fw_packed_segment(const FwPackedColumn *column, gsize sample)
{
  static const FwSegment empty = {0};

  return column->segments ? &column->segments[sample / FW_SEGMENT_SAMPLES] : &empty;
}

static inline guint64
fw_packed_value(const FwPackedColumn *column, guint32 sample)
{
  return fw_segment_value(fw_packed_segment(column, sample), sample % FW_SEGMENT_SAMPLES);
}

static inline gboolean
fw_packed_has(const FwPackedColumn *column, guint32 sample)
{
  guint word = sample % FW_SEGMENT_SAMPLES / 64;

  return (fw_segment_presence(fw_packed_segment(column, sample), word) >> sample % 64 & 1) != 0;
}

/* How many samples the segment has that begins at @start, among those before @end. */
static inline guint
fw_segment_length(gsize start, gsize end)
{
  return (guint)MIN(end - start, FW_SEGMENT_SAMPLES);
}
