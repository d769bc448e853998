#include "model/packed-column.h"

/* A distance is read with one load of 64 bits, which may start up to 7 bits before it. A wider one
 * gets all 64, and so always starts at a byte. */
#define WIDEST_UNALIGNED 56

#define SIGN_BIT (1ULL << 63)

void
fw_packed_init(FwPackedColumn *column, guint32 n_samples)
{
  column->n_segments = FW_SEGMENTS(n_samples);
  column->segments = g_new0(FwSegment, column->n_segments + 1);
}

void
fw_packed_clear(FwPackedColumn *column)
{
  for (gsize i = 0; i < column->n_segments; i++) {
    g_free(column->segments[i].distances);
    g_free(column->segments[i].present);
  }
  g_free(column->segments);
  *column = (FwPackedColumn){0};
}

/* Sets the range, in the order that values have once the bits of @flip are turned over. */
static void
find_range(FwSegment *segment, const guint64 *values, guint n_values, guint64 flip)
{
  guint64 lowest = G_MAXUINT64;
  guint64 highest = 0;

  for (guint i = 0; i < n_values; i++) {
    lowest = MIN(lowest, values[i] ^ flip);
    highest = MAX(highest, values[i] ^ flip);
  }
  segment->base = lowest ^ flip;
  segment->span = highest - lowest;
}

static void
pack_distances(FwSegment *segment, const guint64 *values, guint n_values)
{
  guint64 base = segment->base;
  guint width = segment->width;
  /* The word after the last is only for the load of the last distance. */
  guint64 *word = g_new0(guint64, ((gsize)n_values * width + 63) / 64 + 1);
  guint64 pending = 0;
  guint n_pending = 0;

  segment->distances = (guint8 *)word;
  for (guint i = 0; i < n_values; i++) {
    guint64 distance = values[i] - base;

    pending |= distance << n_pending;
    n_pending += width;
    if (n_pending >= 64) {
      *word++ = GUINT64_TO_LE(pending);
      n_pending -= 64;
      pending = n_pending > 0 ? distance >> (width - n_pending) : 0;
    }
  }
  *word = GUINT64_TO_LE(pending);
}

static void
pack_presence(FwSegment *segment, const guint64 *present, guint n_values)
{
  guint n_words = (n_values + 63) / 64;
  guint n_present = 0;

  for (guint word = 0; word < n_words; word++)
    n_present += __builtin_popcountll(present[word]);
  segment->is_full = n_present == n_values;
  if (n_present > 0 && !segment->is_full)
    segment->present = g_memdup2(present, n_words * sizeof *present);
}

void
fw_segment_pack(FwSegment *segment, const guint64 *values, const guint64 *present, guint n_values)
{
  if (present)
    pack_presence(segment, present, n_values);
  else
    segment->is_full = TRUE;

  find_range(segment, values, n_values, 0);
  /* Values that are far apart may be close as signed numbers. */
  if (segment->span & SIGN_BIT)
    find_range(segment, values, n_values, SIGN_BIT);
  if (segment->span == 0)
    return;
  segment->width = g_bit_storage(segment->span);
  if (segment->width > WIDEST_UNALIGNED)
    segment->width = 64;
  segment->mask = G_MAXUINT64 >> (64 - segment->width);
  pack_distances(segment, values, n_values);
}
