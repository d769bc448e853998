#include "render/heap-legend.h"

#include "base/text.h"
#include "render/heap-text.h"

#include <math.h>

/* In pixels. */
#define PADDING 3
#define GAP_BEFORE_PLOT 8
#define RESIDENT_LINE_WIDTH 1.5
#define DASH 4.0

#define CHOSEN_TINT 0.2

/* About as wide as any figure. */
#define WIDE_FIGURE (G_GUINT64_CONSTANT(888) << 20)

static gboolean
has_resident_row(const FwHeapLayout *layout)
{
  return layout->chart.live->resident->len > 0;
}

static double
row_top(const FwHeapLayout *layout, guint row)
{
  return FW_HEAP_HEADING_HEIGHT + row * layout->row_height;
}

static double
row_middle(const FwHeapLayout *layout, guint row)
{
  return row_top(layout, row) + layout->row_height / 2;
}

/* @place counts the bands from the bottom. */
static guint
row_of(const FwHeapLayout *layout, guint place)
{
  return (has_resident_row(layout) ? 1 : 0) + layout->n_bands - 1 - place;
}

static double
right_edge(const FwHeapLayout *layout)
{
  return layout->scale.left - GAP_BEFORE_PLOT;
}

static double
figures_left(const FwHeapLayout *layout, const FwPen *pen)
{
  g_autofree char *figure = fw_heap_format_bytes(layout->profile, WIDE_FIGURE);

  return right_edge(layout) - fw_pen_measure(pen, figure) - 3 * PADDING;
}

void
fw_heap_stroke_resident(FwPen *pen)
{
  static const double dashes[] = {DASH, DASH / 2};

  cairo_save(pen->cr);
  fw_pen_colour(pen, pen->faint_ink);
  cairo_set_line_width(pen->cr, RESIDENT_LINE_WIDTH);
  cairo_set_line_join(pen->cr, CAIRO_LINE_JOIN_ROUND);
  cairo_set_dash(pen->cr, dashes, G_N_ELEMENTS(dashes), 0);
  cairo_stroke(pen->cr);
  cairo_restore(pen->cr);
}

static void
paint_resident_row(const FwHeapLayout *layout, FwPen *pen, double names_end)
{
  double middle = round(row_middle(layout, 0));
  double x = PADDING + FW_LEGEND_INDENT;

  cairo_move_to(pen->cr, PADDING, middle);
  cairo_rel_line_to(pen->cr, FW_SWATCH_SIZE, 0);
  fw_heap_stroke_resident(pen);
  fw_pen_whole_text(pen, pen->faint_ink, _("Resident"), x, middle, names_end - x);
}

static void
paint_band_row(const FwHeapLayout *layout, FwPen *pen, guint place, double names_end, GArray *items)
{
  guint band = layout->bands[place];
  const FwHeapSite *site = fw_heap_layout_site(layout, band);
  cairo_rectangle_t row = {
      .y = row_top(layout, row_of(layout, place)),
      .width = right_edge(layout),
      .height = layout->row_height,
  };
  double middle = row.y + row.height / 2;
  double x;

  if (site && site == layout->chart.site)
    fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->accent, CHOSEN_TINT), row.x, row.y, row.width,
                row.height);
  x = fw_pen_swatch(pen, fw_heap_band_colour(pen, band), PADDING, middle);
  if (site) {
    g_autofree char *label = fw_heap_band_label(layout->chart.live, band);

    fw_pen_text(pen, pen->ink, label, x, middle, names_end - x, 0);
  } else {
    fw_pen_whole_text(pen, pen->faint_ink, _("Other sites"), x, middle, names_end - x);
  }
  fw_heap_add_box(pen, items, row, &(FwHeapItem){.band = (int)band, .n_others = layout->n_others});
}

void
fw_heap_paint_legend(const FwHeapLayout *layout, FwPen *pen, GArray *items)
{
  double names_end = figures_left(layout, pen);

  if (has_resident_row(layout))
    paint_resident_row(layout, pen, names_end);
  for (guint place = 0; place < layout->n_bands; place++)
    paint_band_row(layout, pen, place, names_end, items);
}

static void
paint_figure(const FwHeapLayout *layout, FwPen *pen, FwColour colour, const char *text,
             double middle)
{
  fw_pen_text(pen, colour, text, 0, middle, right_edge(layout) - PADDING, 1);
}

static char *
name_moment(const FwHeapLayout *layout, FwMoment moment)
{
  g_autofree char *time = NULL;

  if (moment.kind == FW_MOMENT_END)
    return g_strdup(_("Live at the end"));
  if (moment.time_ns == layout->chart.live->sites->peak.time_ns)
    return g_strdup(_("At the peak"));
  time = fw_heap_format_moment(layout->profile, moment.time_ns);
  return g_strdup_printf(_("At %s"), time);
}

static void
paint_heading(const FwHeapLayout *layout, FwPen *pen, FwMoment moment, guint64 total)
{
  g_autofree char *name = name_moment(layout, moment);
  g_autofree char *figure = fw_heap_format_bytes(layout->profile, total);
  double middle = FW_HEAP_HEADING_HEIGHT / 2.0;

  fw_pen_whole_text(pen, pen->ink, name, PADDING, middle, figures_left(layout, pen) - PADDING);
  paint_figure(layout, pen, pen->ink, figure, middle);
  fw_pen_fill(pen, fw_heap_band_colour(pen, FW_OTHER_BAND), 0, FW_HEAP_HEADING_HEIGHT - 1,
              right_edge(layout), 1);
}

void
fw_heap_paint_figures(const FwHeapLayout *layout, FwPen *pen, FwMoment moment)
{
  const FwLiveBytes *live = layout->chart.live;
  guint64 resident = 0;
  FwHeldBytes held;

  if (moment.kind == FW_MOMENT_NONE)
    moment = (FwMoment){.kind = FW_MOMENT_TIME, .time_ns = live->sites->peak.time_ns};
  if (moment.kind == FW_MOMENT_END) {
    held = fw_live_bytes_never_freed(live);
  } else {
    held = fw_live_bytes_at(live, moment.time_ns);
    resident = fw_heap_resident_at(live, moment.time_ns);
  }
  held = fw_heap_layout_merge(layout, held);

  paint_heading(layout, pen, moment, held.total);
  if (resident > 0) {
    g_autofree char *figure = fw_format_size(resident);

    paint_figure(layout, pen, pen->faint_ink, figure, row_middle(layout, 0));
  }
  for (guint place = 0; place < layout->n_bands; place++) {
    guint64 bytes = held.bytes[layout->bands[place]];
    g_autofree char *figure = fw_heap_format_bytes(layout->profile, bytes);

    paint_figure(layout, pen, bytes > 0 ? pen->ink : pen->faint_ink, figure,
                 row_middle(layout, row_of(layout, place)));
  }
}
