/* Each histogram has a row of slots. A slot of sizes is a power of two, and one of lifetimes a
 * power of ten. The lifetimes always have the same slots, so that the eye learns where temporary
 * blocks are. Those that were never freed stand apart, on the right. */
#include "render/heap-histograms.h"

#include "analysis/heap/sites.h"
#include "base/text.h"
#include "render/heap-text.h"

#include <math.h>

/* In pixels. */
#define LABEL_HEIGHT 16
#define GAP 18
#define LEAST_BAR_HEIGHT 2

#define SIZES_PART 0.4
#define LEAST_SIZE_SLOTS 8
/* The lifetimes have slots from 10 ns on, at least up to 100 s. */
#define FIRST_DECADE 1
#define LEAST_LAST_DECADE 10
#define LIVE_SLOTS 2

#define AXIS_SHADE 0.28
#define TEMPORARY_TINT 0.14
#define TEMPORARY_SERIES 1
#define LIVE_SERIES 5

typedef enum { OF_SIZE, OF_LIFETIME, OF_LIVE } Subject;

typedef struct {
  Subject subject;
  int power;
  double share; /* of the blocks */
} Bar;

typedef struct {
  double left, width;
  double top, bottom;
  int first_power, n_slots;
  double tallest; /* share */
} Histogram;

static FwCell
cell_of(const FwTable *table, guint row, const char *key)
{
  FwCell cells[FW_MAX_COLUMNS];

  table->kind->get_row(table, row, cells);
  return cells[fw_table_find_column(table->kind, key)];
}

static int
decade_of(guint64 ns)
{
  int decade = 0;

  for (; ns >= 10; ns /= 10)
    decade++;
  return decade;
}

static Bar
read_bar(const FwTable *table, guint row)
{
  FwCell least = cell_of(table, row, "least");
  FwCell share = cell_of(table, row, "percent");
  Bar bar = {.subject = OF_LIVE, .share = (double)share.number / (double)MAX(share.whole, 1)};

  if (strcmp(cell_of(table, row, "of").text, "size") == 0) {
    bar.subject = OF_SIZE;
    bar.power = least.number > 0 ? (int)g_bit_storage(least.number) - 1 : -1;
  } else if (least.is_set) {
    bar.subject = OF_LIFETIME;
    bar.power = decade_of(least.number);
  }
  return bar;
}

static double
slot_left(const Histogram *histogram, int power)
{
  return round(histogram->left +
               (power - histogram->first_power) * histogram->width / histogram->n_slots);
}

static void
fit_sizes(Histogram *histogram, const Bar *bars, guint n_bars)
{
  int first = G_MAXINT, last = 0;

  for (guint i = 0; i < n_bars; i++) {
    if (bars[i].subject != OF_SIZE)
      continue;
    first = MIN(first, bars[i].power);
    last = MAX(last, bars[i].power);
    histogram->tallest = fmax(histogram->tallest, bars[i].share);
  }
  histogram->n_slots = MAX(last - first + 1, LEAST_SIZE_SLOTS);
  /* The bars stand in the middle of any spare slots. */
  histogram->first_power =
      MAX(first - (histogram->n_slots - (last - first + 1)) / 2, MIN(first, 0));
}

static void
fit_lifetimes(Histogram *histogram, const Bar *bars, guint n_bars)
{
  int first = FIRST_DECADE, last = LEAST_LAST_DECADE;

  for (guint i = 0; i < n_bars; i++) {
    if (bars[i].subject == OF_LIFETIME) {
      first = MIN(first, bars[i].power);
      last = MAX(last, bars[i].power);
    }
    if (bars[i].subject != OF_SIZE)
      histogram->tallest = fmax(histogram->tallest, bars[i].share);
  }
  histogram->first_power = first;
  histogram->n_slots = last - first + 1 + LIVE_SLOTS;
}

static void
paint_frame(const Histogram *histogram, FwPen *pen, const char *title)
{
  fw_pen_whole_text(pen, pen->ink, title, histogram->left, histogram->top - LABEL_HEIGHT / 2.0,
                    histogram->width);
  fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, AXIS_SHADE), histogram->left,
              histogram->bottom, histogram->width, 1);
}

/* @text is centred under @x, as far as the histogram's edges allow. */
static void
paint_label(const Histogram *histogram, FwPen *pen, const char *text, double x)
{
  double width = fmin(fw_pen_measure(pen, text), histogram->width / 2);
  double left = CLAMP(x - width / 2, histogram->left, histogram->left + histogram->width - width);

  fw_pen_whole_text(pen, pen->faint_ink, text, left, histogram->bottom + LABEL_HEIGHT / 2.0 + 2,
                    width);
}

static void
paint_tick(const Histogram *histogram, FwPen *pen, const char *text, int power)
{
  double x = slot_left(histogram, power);

  fw_pen_fill(pen, pen->faint_ink, fmin(x, histogram->left + histogram->width - 1),
              histogram->bottom, 1, 3);
  paint_label(histogram, pen, text, x);
}

static void
paint_size_tick(const Histogram *histogram, FwPen *pen, int power)
{
  g_autofree char *text = fw_format_size(power < 0 ? 0 : G_GUINT64_CONSTANT(1) << MIN(power, 63));

  paint_tick(histogram, pen, text, power);
}

static void
paint_sizes_frame(const Histogram *histogram, FwPen *pen)
{
  paint_frame(histogram, pen, _("Sizes"));
  paint_size_tick(histogram, pen, histogram->first_power);
  paint_size_tick(histogram, pen, histogram->first_power + histogram->n_slots);
}

static int
live_power(const Histogram *histogram)
{
  return histogram->first_power + histogram->n_slots - 1;
}

static void
paint_lifetimes_frame(const Histogram *histogram, FwPen *pen)
{
  const int microsecond = 3;
  int temporary_end = decade_of(FW_TEMPORARY_NS);

  fw_pen_fill(pen, fw_colour_mix(pen->paper, fw_colour_series(TEMPORARY_SERIES), TEMPORARY_TINT),
              histogram->left, histogram->top,
              slot_left(histogram, temporary_end) - histogram->left,
              histogram->bottom - histogram->top);
  paint_frame(histogram, pen, _("Lifetimes"));
  paint_tick(histogram, pen, "1 µs", microsecond);
  paint_tick(histogram, pen, "1 ms", 2 * microsecond);
  paint_tick(histogram, pen, "1 s", 3 * microsecond);
  /* Translators: under the bar of the blocks that were never freed. There is room for five letters.
   */
  paint_label(histogram, pen, C_("lifetime", "live"), histogram->left + histogram->width);
}

static FwColour
colour_of(const Bar *bar)
{
  if (bar->subject == OF_LIVE)
    return fw_colour_series(LIVE_SERIES);
  if (bar->subject == OF_LIFETIME && bar->power < decade_of(FW_TEMPORARY_NS))
    return fw_colour_series(TEMPORARY_SERIES);
  return fw_colour_series(0);
}

static void
paint_bar(const Histogram *histogram, FwPen *pen, const Bar *bar, guint row)
{
  int power = bar->subject == OF_LIVE ? live_power(histogram) : bar->power;
  double left = slot_left(histogram, power);
  double width = slot_left(histogram, power + 1) - left;
  double room = histogram->bottom - histogram->top;
  double height = fmax(round(room * bar->share / histogram->tallest), LEAST_BAR_HEIGHT);

  fw_pen_fill(pen, colour_of(bar), left, histogram->bottom - height, fmax(width - 1, 1), height);
  fw_pen_box(pen, left, histogram->top, width, room, row);
}

void
fw_heap_paint_histograms(const FwTable *distribution, FwPen *pen, double width, double height)
{
  g_autofree Bar *bars = g_new(Bar, distribution->n_rows);
  Histogram sizes = {
      .width = round((width - GAP) * SIZES_PART),
      .top = LABEL_HEIGHT + 2,
      .bottom = height - LABEL_HEIGHT - 2,
  };
  Histogram lifetimes = sizes;

  if (distribution->n_rows == 0)
    return;
  lifetimes.left = sizes.width + GAP;
  lifetimes.width = width - lifetimes.left;
  for (guint row = 0; row < distribution->n_rows; row++)
    bars[row] = read_bar(distribution, row);
  fit_sizes(&sizes, bars, distribution->n_rows);
  fit_lifetimes(&lifetimes, bars, distribution->n_rows);

  paint_sizes_frame(&sizes, pen);
  paint_lifetimes_frame(&lifetimes, pen);
  for (guint row = 0; row < distribution->n_rows; row++)
    paint_bar(bars[row].subject == OF_SIZE ? &sizes : &lifetimes, pen, &bars[row], row);
}

char *
fw_heap_explain_bar(const FwTable *distribution, guint row)
{
  const FwProfile *profile = distribution->selection->profile;
  Bar bar = read_bar(distribution, row);
  FwCell blocks = cell_of(distribution, row, "percent");
  const char *range = cell_of(distribution, row, "range").text;
  g_autofree char *count = fw_heap_format_blocks(profile, blocks.number);
  g_autofree char *share = fw_format_share(blocks.number, blocks.whole);
  g_autofree char *bytes =
      fw_heap_format_bytes(profile, cell_of(distribution, row, "bytes").number);
  GString *text = g_string_new(NULL);

  if (bar.subject == OF_SIZE)
    g_string_printf(text, _("Size: %s"), range);
  else if (bar.subject == OF_LIVE)
    g_string_assign(text, _("Still live at the end"));
  else if (bar.power < decade_of(FW_TEMPORARY_NS))
    g_string_printf(text, _("Temporary: freed after %s"), range);
  else
    g_string_printf(text, _("Freed after %s"), range);
  g_string_append_printf(text, "\n%s (%s), %s", count, share, bytes);
  return g_string_free(text, FALSE);
}
