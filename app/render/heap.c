#include "render/heap.h"

#include "base/text.h"
#include "render/heap-text.h"

#include <math.h>

/* In pixels. */
#define HEADROOM 16 /* above the highest value, for the peak's label */
#define LEAST_RULE_SPACING 36
#define LABEL_HEIGHT 14
#define LABEL_PADDING 3
#define HEADING_GAP 10
#define HATCH_SPACING 9
#define MARKER_RADIUS 4
#define MARK_WIDTH 2
#define STRIP_GAP 4

/* A resident size that is more times the heap's than this would flatten the bands. It then gets a
 * strip with a scale of its own, and this part of the height. */
#define MOST_RESIDENT_FACTOR 2.5
#define STRIP_PART 0.2

#define PLOT_SHADE 0.03
#define STRIP_SHADE 0.1
#define RULE_OPACITY 0.14
#define LABEL_OPACITY 0.8
#define HATCH_OPACITY 0.35
#define ESTIMATE_COLOUR 0xe5a50a
#define ESTIMATE_TINT 0.3

/* The part of the chart in which one scale of bytes holds. */
typedef struct {
  double top, bottom;
  double pixels_per_byte;
} Track;

typedef struct {
  const FwHeapLayout *layout;
  const FwLiveBytes *live;
  FwPen *pen;
  double left;
  int n_columns;        /* each is one pixel wide */
  FwHeldBytes *columns; /* the highest moment of each */
  Track plot, resident; /* the same, unless the resident size has a strip */
} Painter;

static double
y_of(const Track *track, double bytes)
{
  return track->bottom - bytes * track->pixels_per_byte;
}

static Track
new_track(double top, double bottom, double headroom, guint64 most_bytes)
{
  return (Track){
      .top = top,
      .bottom = bottom,
      .pixels_per_byte = fmax(bottom - top - headroom, 1) / (double)MAX(most_bytes, 1),
  };
}

static void
set_colour(FwPen *pen, FwColour colour, double opacity)
{
  cairo_set_source_rgba(pen->cr, colour.red, colour.green, colour.blue, opacity);
}

/* Text that stays readable over the bands. */
static void
paint_label(FwPen *pen, FwColour colour, const char *text, double x, double middle)
{
  double width = fw_pen_measure(pen, text);

  set_colour(pen, pen->paper, LABEL_OPACITY);
  cairo_rectangle(pen->cr, round(x), round(middle - LABEL_HEIGHT / 2.0), width + 2 * LABEL_PADDING,
                  LABEL_HEIGHT);
  cairo_fill(pen->cr);
  fw_pen_text(pen, colour, text, x + LABEL_PADDING, middle, width, 0);
}

/* The resident size */

typedef struct {
  guint first, end;
} Range;

/* The measurements in sight, and one more on each side, to which the line runs. */
static Range
find_visible_resident(const Painter *painter)
{
  guint64 from_ns = fw_heap_layout_time(painter->layout, painter->left);
  guint64 to_ns = fw_heap_layout_time(painter->layout, painter->left + painter->n_columns);
  guint first = fw_live_bytes_count_resident(painter->live, from_ns);
  guint end = fw_live_bytes_count_resident(painter->live, to_ns);

  return (Range){.first = first > 0 ? first - 1 : 0,
                 .end = MIN(end + 1, painter->live->resident->len)};
}

static const FwResidentSize *
resident_at(const Painter *painter, guint index)
{
  return &g_array_index(painter->live->resident, FwResidentSize, index);
}

static guint64
find_most_resident(const Painter *painter)
{
  Range visible = find_visible_resident(painter);
  guint64 most = 0;

  for (guint i = visible.first; i < visible.end; i++)
    most = MAX(most, resident_at(painter, i)->bytes);
  return most;
}

/* Steps, since a size is only known until the next measurement. Of those in one pixel, the largest
 * counts. The path is empty if there are none. */
static void
trace_resident(const Painter *painter)
{
  cairo_t *cr = painter->pen->cr;
  Range visible = find_visible_resident(painter);
  double right = painter->left + painter->n_columns;
  double last_x = -1, last_y = 0;

  for (guint i = visible.first; i < visible.end; i++) {
    const FwResidentSize *size = resident_at(painter, i);
    double x = floor(fw_heap_layout_x(painter->layout, size->time_ns));
    double y = y_of(&painter->resident, (double)size->bytes);

    /* cairo's coordinates have only 24 bits. */
    x = CLAMP(x, painter->left - MARK_WIDTH, right + MARK_WIDTH);
    if (x == last_x && y >= last_y)
      continue;
    if (cairo_has_current_point(cr))
      cairo_line_to(cr, x, last_y);
    cairo_line_to(cr, x, y);
    last_x = x;
    last_y = y;
  }
}

static void
paint_resident_strip(const Painter *painter)
{
  FwPen *pen = painter->pen;
  const Track *strip = &painter->resident;
  double left, top, right, bottom;

  trace_resident(painter);
  cairo_path_extents(pen->cr, &left, &top, &right, &bottom);
  cairo_line_to(pen->cr, right, strip->bottom);
  cairo_line_to(pen->cr, left, strip->bottom);
  fw_pen_colour(pen, fw_colour_mix(pen->paper, pen->ink, STRIP_SHADE));
  cairo_fill(pen->cr);
}

static void
label_resident_strip(const Painter *painter)
{
  const Track *strip = &painter->resident;
  g_autofree char *most = fw_format_size(find_most_resident(painter));
  g_autofree char *label = g_strdup_printf(_("Resident, on a scale up to %s"), most);

  paint_label(painter->pen, painter->pen->faint_ink, label, painter->left,
              strip->bottom - LABEL_HEIGHT / 2.0);
}

/* The bands */

/* The area under the lowest @n_bands of the stack. */
static void
trace_stack(const Painter *painter, guint n_bands)
{
  cairo_t *cr = painter->pen->cr;
  double last_y = painter->plot.bottom;

  cairo_move_to(cr, painter->left, last_y);
  for (int x = 0; x < painter->n_columns; x++) {
    double bytes = 0, y;

    for (guint place = 0; place < n_bands; place++)
      bytes += (double)painter->columns[x].bytes[painter->layout->bands[place]];
    y = y_of(&painter->plot, bytes);
    if (y != last_y) {
      cairo_line_to(cr, painter->left + x, last_y);
      cairo_line_to(cr, painter->left + x, y);
      last_y = y;
    }
  }
  cairo_line_to(cr, painter->left + painter->n_columns, last_y);
  cairo_line_to(cr, painter->left + painter->n_columns, painter->plot.bottom);
  cairo_close_path(cr);
}

/* It uses up the pen's path. */
static void
hatch(const Painter *painter)
{
  cairo_t *cr = painter->pen->cr;
  int height = (int)(painter->plot.bottom - painter->plot.top);

  cairo_save(cr);
  cairo_clip(cr);
  for (int x = -height; x < painter->n_columns; x += HATCH_SPACING) {
    cairo_move_to(cr, painter->left + x, painter->plot.bottom);
    cairo_rel_line_to(cr, height, -height);
  }
  set_colour(painter->pen, painter->pen->paper, HATCH_OPACITY);
  cairo_set_line_width(cr, 1);
  cairo_stroke(cr);
  cairo_restore(cr);
}

/* Each band is painted down to the axis, over the one above it. That leaves no seams. */
static void
paint_bands(const Painter *painter)
{
  const FwHeapLayout *layout = painter->layout;

  for (guint n_bands = layout->n_bands; n_bands > 0; n_bands--) {
    guint band = layout->bands[n_bands - 1];
    const FwHeapSite *site = fw_heap_layout_site(layout, band);

    trace_stack(painter, n_bands);
    fw_pen_colour(painter->pen, fw_heap_band_colour(painter->pen, band));
    cairo_fill_preserve(painter->pen->cr);
    if (site && site == layout->chart.site)
      hatch(painter);
    cairo_new_path(painter->pen->cr);
  }
}

static void
add_boxes_at(const Painter *painter, int column, GArray *items)
{
  const FwHeapLayout *layout = painter->layout;
  cairo_rectangle_t box = {
      .x = painter->left + column,
      .width = MIN(FW_HEAP_BOX_WIDTH, painter->n_columns - column),
  };
  FwHeapItem item = {
      .has_moment = TRUE,
      .held = fw_heap_layout_highest(layout, box.x, box.width),
      .n_others = layout->n_others,
  };
  double bottom = painter->plot.bottom, bytes = 0;

  for (guint place = 0; place < layout->n_bands; place++) {
    item.band = layout->bands[place];
    bytes += (double)item.held.bytes[item.band];
    box.y = round(y_of(&painter->plot, bytes));
    box.height = bottom - box.y;
    bottom = box.y;
    if (box.height > 0)
      fw_heap_add_box(painter->pen, items, box, &item);
  }
  item.band = -1;
  box.y = FW_HEAP_HEADING_HEIGHT;
  box.height = bottom - box.y;
  fw_heap_add_box(painter->pen, items, box, &item);
}

/* The scale and the labels */

/* Rules are a power of two apart, which is round in KiB and MiB. */
static void
paint_rules(const Painter *painter)
{
  FwPen *pen = painter->pen;
  double step = exp2(fmax(ceil(log2(LEAST_RULE_SPACING / painter->plot.pixels_per_byte)), 0));

  for (int rule = 1; rule * step < 0x1p64; rule++) {
    double y = round(y_of(&painter->plot, rule * step));
    g_autofree char *label = fw_format_size((guint64)(rule * step));

    if (y < painter->plot.top + LABEL_HEIGHT / 2.0)
      break;
    set_colour(pen, pen->ink, RULE_OPACITY);
    cairo_rectangle(pen->cr, painter->left, y, painter->n_columns, 1);
    cairo_fill(pen->cr);
    paint_label(pen, pen->faint_ink, label, painter->left, y);
  }
}

static void
paint_peak(const Painter *painter)
{
  FwPen *pen = painter->pen;
  FwHeapPeak peak = painter->live->sites->peak;
  double x = floor(fw_heap_layout_x(painter->layout, peak.time_ns)) + 0.5;
  double y = y_of(&painter->plot, (double)peak.bytes);
  double right = painter->left + painter->n_columns;
  g_autofree char *size = fw_heap_format_bytes(painter->layout->profile, peak.bytes);
  g_autofree char *label = g_strdup_printf(_("Peak %s"), size);
  double width = fw_pen_measure(pen, label) + 2 * LABEL_PADDING;
  double label_x = x + MARKER_RADIUS + 1;

  if (peak.bytes == 0 || x < painter->left || x > right)
    return;
  if (label_x + width > right)
    label_x = x - MARKER_RADIUS - 1 - width;
  paint_label(pen, pen->ink, label, label_x, y - HEADROOM / 2.0);
  fw_pen_colour(pen, pen->ink);
  cairo_move_to(pen->cr, x, y - 1);
  cairo_rel_line_to(pen->cr, -MARKER_RADIUS, -2 * MARKER_RADIUS);
  cairo_rel_line_to(pen->cr, 2 * MARKER_RADIUS, 0);
  cairo_fill(pen->cr);
}

static void
paint_heading(const Painter *painter)
{
  FwPen *pen = painter->pen;
  const FwProfile *profile = painter->layout->profile;
  const char *estimate = _("estimate");
  double middle = FW_HEAP_HEADING_HEIGHT / 2.0;
  double right = painter->left + painter->n_columns;
  double x = painter->left;
  g_autofree char *mean = fw_format_size(profile->heap->period);
  g_autofree char *how = g_strdup_printf(_("from about one sample for each %s allocated"), mean);
  double width;

  x += fw_pen_text(pen, pen->ink, _("Live bytes by site"), x, middle, (right - x) / 2, 0);
  if (!fw_profile_heap_is_sampled(profile))
    return;
  x += HEADING_GAP;
  width = fmin(fw_pen_measure(pen, estimate), right - x - 2 * LABEL_PADDING);
  fw_pen_fill(pen, fw_colour_mix(pen->paper, fw_colour_hex(ESTIMATE_COLOUR), ESTIMATE_TINT), x,
              middle - LABEL_HEIGHT / 2.0 - 1, width + 2 * LABEL_PADDING, LABEL_HEIGHT + 2);
  x += LABEL_PADDING + fw_pen_whole_text(pen, pen->ink, estimate, x + LABEL_PADDING, middle, width);
  x += HEADING_GAP;
  fw_pen_text(pen, pen->faint_ink, how, x, middle, right - x, 0);
}

/* The whole */

static gboolean
has_strip(const Painter *painter)
{
  return painter->resident.bottom < painter->plot.bottom;
}

/* The scale fits what is in sight. Whether there is a strip does not depend on the zoom. */
static void
choose_tracks(Painter *painter)
{
  double top = FW_HEAP_HEADING_HEIGHT, bottom = painter->layout->height;
  double limit = MOST_RESIDENT_FACTOR * (double)painter->live->sites->peak.bytes;
  guint64 most_resident = find_most_resident(painter), most_held = 0;
  gboolean needs_strip = FALSE;

  for (int x = 0; x < painter->n_columns; x++)
    most_held = MAX(most_held, painter->columns[x].total);
  for (guint i = 0; i < painter->live->resident->len && !needs_strip; i++)
    needs_strip = (double)resident_at(painter, i)->bytes > limit;

  if (needs_strip) {
    double split = round(top + fmax((bottom - top) * STRIP_PART, HEADROOM));

    painter->resident = new_track(top, split, STRIP_GAP, most_resident);
    painter->plot = new_track(split + STRIP_GAP, bottom, HEADROOM, most_held);
  } else {
    painter->plot = new_track(top, bottom, HEADROOM, MAX(most_held, most_resident));
    painter->resident = painter->plot;
  }
}

static void
paint_tracks(const Painter *painter)
{
  FwPen *pen = painter->pen;

  cairo_save(pen->cr);
  cairo_rectangle(pen->cr, painter->left, FW_HEAP_HEADING_HEIGHT, painter->n_columns,
                  painter->plot.bottom - FW_HEAP_HEADING_HEIGHT);
  cairo_clip(pen->cr);
  fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, PLOT_SHADE), painter->left,
              painter->plot.top, painter->n_columns, painter->plot.bottom - painter->plot.top);
  paint_bands(painter);
  if (has_strip(painter))
    paint_resident_strip(painter);
  trace_resident(painter);
  fw_heap_stroke_resident(pen);
  if (has_strip(painter))
    label_resident_strip(painter);
  paint_rules(painter);
  cairo_restore(pen->cr);
}

GArray *
fw_heap_paint(const FwHeapLayout *layout, FwPen *pen)
{
  GArray *items = g_array_new(FALSE, FALSE, sizeof(FwHeapItem));
  g_autofree FwHeldBytes *columns = g_new0(FwHeldBytes, (int)layout->scale.width);
  Painter painter = {
      .layout = layout,
      .live = layout->chart.live,
      .pen = pen,
      .left = layout->scale.left,
      .n_columns = (int)layout->scale.width,
      .columns = columns,
  };

  for (int x = 0; x < painter.n_columns; x++)
    columns[x] = fw_heap_layout_highest(layout, painter.left + x, 1);
  choose_tracks(&painter);
  paint_heading(&painter);
  paint_tracks(&painter);
  paint_peak(&painter);
  for (int x = 0; x < painter.n_columns; x += FW_HEAP_BOX_WIDTH)
    add_boxes_at(&painter, x, items);
  fw_heap_paint_legend(layout, pen, items);
  return items;
}

void
fw_heap_paint_mark(const FwHeapLayout *layout, FwPen *pen, FwColour colour, guint64 time_ns)
{
  double x = floor(fw_heap_layout_x(layout, time_ns));
  double top = FW_HEAP_HEADING_HEIGHT;

  if (x < layout->scale.left || x >= layout->scale.left + layout->scale.width)
    return;
  set_colour(pen, pen->paper, LABEL_OPACITY);
  cairo_rectangle(pen->cr, x - 1, top, MARK_WIDTH + 2, layout->height - top);
  cairo_fill(pen->cr);
  fw_pen_fill(pen, colour, x, top, MARK_WIDTH, layout->height - top);
  cairo_arc(pen->cr, x + MARK_WIDTH / 2.0, top, MARKER_RADIUS - 0.5, 0, 2 * G_PI);
  cairo_fill(pen->cr);
}

char *
fw_heap_explain(const FwLiveBytes *live, const FwHeapItem *item)
{
  if (item->band < 0)
    return fw_heap_explain_moment(live, &item->held);
  return fw_heap_explain_band(live, item->band, item->n_others,
                              item->has_moment ? &item->held : NULL);
}
