/* The rows of the address heatmap.
 *
 * Each visible band is cut into as many rows as its height allows. A row covers a power of two of
 * bytes, at least one cache line, and starts at a multiple of its size. So rows keep their
 * addresses while the user pans, and a sample's row follows from its address by one shift. A band
 * that is thinner than a row is not cut, and shares its row with thin neighbours.
 *
 * The cost is a step for each band and each row, and one pass over the samples on all cores. */
#include "analysis/memory/address-axis.h"

#include "analysis/memory/access.h"
#include "base/bulk.h"

#define LARGEST_SHIFT 63

/* The visible part of the axis. */
typedef struct {
  double top, height; /* as parts of the whole axis */
  guint n_rows;
} Window;

/* How the addresses of one band map to rows. */
typedef struct {
  guint64 first, span; /* the visible addresses are those from @first to @first + @span */
  guint16 first_row;
  guint16 mask; /* all ones, or 0 if the whole band is in @first_row */
  guint shift;  /* a row covers 2^@shift bytes */
} Placement;

static Placement
place_in_one_row(guint16 row)
{
  return (Placement){.first = 0, .span = G_MAXUINT64, .first_row = row, .mask = 0};
}

/* Whether the bands of @row are so thin that another can join them. */
static gboolean
has_room(const FwHeatBin *row, const Window *window)
{
  double height = (row->last_band->bottom - row->band->top) / window->height;

  return row->band->has_address && height * window->n_rows < 1;
}

/* @start and @end are the band's place in the window. */
static Placement
place_uncut_band(const FwBand *band, double start, double end, const Window *window, GArray *rows)
{
  FwHeatBin *previous = rows->len > 0 ? &g_array_index(rows, FwHeatBin, rows->len - 1) : NULL;

  if (band->has_address && previous && has_room(previous, window)) {
    previous->last_band = band;
    previous->end = MIN(end, 1);
  } else {
    FwHeatBin row = {
        .start = MAX(start, 0),
        .end = MIN(end, 1),
        .band = band,
        .last_band = band,
        .first = band->first,
        .last = band->last,
    };

    g_array_append_val(rows, row);
  }
  return place_in_one_row(rows->len - 1);
}

static guint64
round_down_to_lines(double bytes)
{
  return (guint64)bytes / FW_LINE_BYTES * FW_LINE_BYTES;
}

/* Appends the rows of a band that is at least partly visible. */
static Placement
place_band(const FwBand *band, const Window *window, GArray *rows)
{
  /* The band's place in the window. What lies outside 0 to 1 is hidden. */
  double start = (band->top - window->top) / window->height;
  double end = (band->bottom - window->top) / window->height;
  double height = end - start;
  double room_in_rows = (MIN(end, 1) - MAX(start, 0)) * window->n_rows;
  double bytes = (double)(band->last - band->first) + 1;
  guint64 first, last;
  Placement placement;

  if (room_in_rows < 1 || !band->has_address)
    return place_uncut_band(band, start, end, window, rows);
  first = band->first + round_down_to_lines(MAX(-start, 0) / height * bytes);
  last = band->last - round_down_to_lines(MAX(end - 1, 0) / height * bytes);
  if (last < first)
    return place_uncut_band(band, start, end, window, rows);

  placement = (Placement){
      .first = first,
      .span = last - first,
      .first_row = rows->len,
      .mask = G_MAXUINT16,
      .shift = FW_LINE_BITS,
  };
  while (placement.shift < LARGEST_SHIFT &&
         (double)(placement.span >> placement.shift) > room_in_rows)
    placement.shift++;

  for (guint64 block = first >> placement.shift; block <= last >> placement.shift; block++) {
    FwHeatBin row = {
        .band = band,
        .last_band = band,
        .first = MAX(block << placement.shift, first),
        .last = MIN(((block + 1) << placement.shift) - 1, last),
    };
    double bytes_before = (double)(row.first - band->first);
    double bytes_to_end = (double)(row.last - band->first) + 1;

    row.start = MAX(start + height * bytes_before / bytes, 0);
    row.end = MIN(start + height * bytes_to_end / bytes, 1);
    g_array_append_val(rows, row);
  }
  return placement;
}

/* The bands of consecutive samples are as good as random, so a branch here would often be
 * mispredicted. In plain form, it is:
 *
 *     if (address is outside the visible addresses)
 *       return FW_NO_BIN;
 *     if (the whole band is in one row)
 *       return first_row;
 *     return first_row + (address >> shift) - (first >> shift);
 */
static inline guint16
row_of(const Placement *placement, guint64 address)
{
  guint64 rows_down = (address >> placement->shift) - (placement->first >> placement->shift);
  guint16 row = placement->first_row + (rows_down & placement->mask);
  gboolean is_hidden = address - placement->first > placement->span;

  G_STATIC_ASSERT(FW_NO_BIN == (guint16)-1);
  return row | -is_hidden;
}

typedef struct {
  const FwBands *bands;
  const Placement *placements; /* for each band */
  guint16 *bin_of;
} AddressPass;

static void
bin_addresses(gpointer data, guint part, gsize from, gsize to)
{
  const AddressPass pass = *(AddressPass *)data;
  const FwSelection *selection = pass.bands->selection;
  const guint32 *samples = selection->samples;
  const guint32 *band_of = pass.bands->band_of;
  const FwPackedColumn addresses = selection->profile->columns[FW_FIELD_ADDR];

  for (gsize i = from; i < to; i++) {
    guint64 address = fw_packed_value(&addresses, samples[i]);

    pass.bin_of[i] = row_of(&pass.placements[band_of[i]], address);
  }
}

void
fw_heat_axis_of_addresses(FwHeatAxis *axis, const FwBands *bands, double top, double bottom,
                          guint n_rows)
{
  const Window window = {.top = top, .height = bottom - top, .n_rows = n_rows};
  g_autofree Placement *placements = g_new0(Placement, bands->bands->len + 1);
  AddressPass pass = {.bands = bands, .placements = placements, .bin_of = axis->bin_of};

  for (guint i = 0; i < bands->bands->len; i++) {
    const FwBand *band = &g_array_index(bands->bands, FwBand, i);

    if (band->bottom > top && band->top < bottom)
      placements[i] = place_band(band, &window, axis->bins);
    else
      placements[i] = place_in_one_row(FW_NO_BIN);
  }
  fw_bulk_pass(bands->selection->n_samples, bin_addresses, &pass);
}
