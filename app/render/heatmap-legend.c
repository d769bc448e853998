#include "render/heatmap-legend.h"

#include "analysis/memory/heat-classes.h"
#include "analysis/memory/heatmap-text.h"
#include "analysis/memory/memory.h"
#include "base/text.h"

#include <math.h>

/* Sizes, in pixels. */
#define RAMP_WIDTH 160
#define RAMP_HEIGHT 10
#define RAMP_STEP 4
#define RAMP_GAP 6
#define LEGEND_GAP 16
#define LEGEND_TEXT_WIDTH 300
#define LINE_SPACING 14

typedef struct {
  const FwHeatmap *heatmap;
  FwHeatScale scale;
  FwPen *pen;
  double left, width;
} Legend;

/* Returns where the text ends. */
static double
paint_legend_text(FwPen *pen, const char *text, double x, double middle)
{
  return x + fw_pen_text(pen, pen->faint_ink, text, x, middle, LEGEND_TEXT_WIDTH, 0);
}

/* The ramp between the texts for its two ends, and then its meaning. Returns where that ends. */
static double
paint_ramp(const Legend *legend, const char *least, const char *greatest, const char *meaning,
           double middle)
{
  FwPen *pen = legend->pen;
  gboolean is_uniform = legend->scale.greatest == legend->scale.least;
  double x = round(paint_legend_text(pen, least, legend->left, middle) + RAMP_GAP);

  for (int i = 0; i < RAMP_WIDTH; i += RAMP_STEP) {
    double part = is_uniform ? FW_UNIFORM_RAMP_PART : (double)i / RAMP_WIDTH;

    fw_pen_fill(pen, fw_heat_ramp_colour(pen, part), x + i, round(middle - RAMP_HEIGHT / 2.0),
                RAMP_STEP, RAMP_HEIGHT);
  }
  x = paint_legend_text(pen, greatest, x + RAMP_WIDTH + RAMP_GAP, middle);
  return paint_legend_text(pen, meaning, x + RAMP_GAP, middle);
}

/* A value of the scale as an integer. Rounding to a double may have taken it out of range. */
static guint64
to_integer(double value)
{
  return value < 0x1p64 ? (guint64)round(value) : G_MAXUINT64;
}

static void
paint_cost_legend(const Legend *legend, double middle)
{
  const FwSelection *selection = legend->heatmap->bands->selection;
  g_autofree char *number = fw_memory_format_brief_cost(selection, to_integer(legend->scale.least));
  g_autofree char *least = g_strconcat(legend->scale.is_clipped ? "≤" : "", number, NULL);
  g_autofree char *greatest = fw_memory_format_cost(selection, to_integer(legend->scale.greatest));

  if (legend->scale.greatest > 0)
    /* Translators: this follows a cost, such as “3.00 ms” or “12 samples”. */
    paint_ramp(legend, least, greatest, _("in a cell, logarithmic"), middle);
}

static void
paint_latency_legend(const Legend *legend, double middle)
{
  g_autofree char *least = fw_format_count(to_integer(legend->scale.least));
  g_autofree char *greatest = fw_format_count(to_integer(legend->scale.greatest));
  double x = legend->left;

  if (legend->scale.greatest > 0)
    x = paint_ramp(legend, least, greatest, _("cycles of mean latency, logarithmic"), middle) +
        LEGEND_GAP;
  fw_pen_legend(legend->pen, fw_heat_unknown_colour(), _("No latency"), x, middle);
}

static double
measure_text(const FwPen *pen, const char *text)
{
  g_autofree char *printable = fw_printable(text);
  int width;

  pango_layout_set_width(pen->layout, -1);
  pango_layout_set_text(pen->layout, printable, -1);
  pango_layout_get_pixel_size(pen->layout, &width, NULL);
  return width;
}

static char *
explain_classes(const FwHeatmap *heatmap)
{
  if (fw_heatmap_has_bars(heatmap))
    return g_strdup(_("(each level has its own scale)"));
  if (fw_heatmap_shows_slowest_level(heatmap))
    return g_strdup_printf(_("(the slowest level with %d%% of the accesses there)"),
                           FW_NOTABLE_PERCENT);
  return g_strdup(_("(the largest share of each cell)"));
}

static double
measure_swatch(const FwPen *pen, const char *title)
{
  return FW_LEGEND_INDENT + measure_text(pen, title) + LEGEND_GAP;
}

static void
paint_class_legend(const Legend *legend, double middle)
{
  const FwHeatmap *heatmap = legend->heatmap;
  FwPen *pen = legend->pen;
  g_autofree char *meaning = explain_classes(heatmap);
  double needed = measure_text(pen, meaning);
  double x, y;

  for (guint i = 0; i < heatmap->classes->len; i++)
    if (heatmap->classes->pdata[i])
      needed += measure_swatch(pen, heatmap->classes->pdata[i]);
  x = legend->left + needed <= legend->width ? legend->left : 0;
  y = needed <= legend->width ? middle : middle - LINE_SPACING / 2.0;

  for (guint i = 0; i < heatmap->classes->len; i++) {
    const char *title = heatmap->classes->pdata[i];

    if (!title)
      continue;
    if (y < middle && x + measure_swatch(pen, title) > legend->width + LEGEND_GAP) {
      x = 0;
      y += LINE_SPACING;
    }
    x = fw_pen_legend(pen, fw_heat_class_colour(heatmap, pen, i), title, x, y);
  }
  if (y < middle) {
    x = 0;
    y += LINE_SPACING;
  }
  fw_pen_text(pen, pen->faint_ink, meaning, x, y, legend->width - x, 0);
}

/* A reason is a cause and a remedy, and each gets a line if one cannot hold both. */
static void
paint_reason(const Legend *legend, const char *reason, double middle)
{
  FwPen *pen = legend->pen;
  g_auto(GStrv) sentences = g_strsplit(reason, ". ", 2);
  g_autofree char *cause = g_strconcat(sentences[0], ".", NULL);
  double needed = measure_text(pen, reason);
  double x = legend->left + needed <= legend->width ? legend->left : 0;

  if (needed <= legend->width || !sentences[1]) {
    fw_pen_text(pen, pen->ink, reason, x, middle, legend->width - x, 0);
    return;
  }
  fw_pen_text(pen, pen->ink, cause, 0, middle - LINE_SPACING / 2.0, legend->width, 0);
  fw_pen_text(pen, pen->ink, sentences[1], 0, middle + LINE_SPACING / 2.0, legend->width, 0);
}

void
fw_heatmap_paint_legend(const FwHeatmap *heatmap, const FwHeatScale *scale, FwPen *pen, double left,
                        double width, double middle)
{
  const Legend legend = {
      .heatmap = heatmap, .scale = *scale, .pen = pen, .left = left, .width = width};
  const char *reason = fw_heatmap_why_lacking(heatmap);
  gboolean is_by_latency = heatmap->options.colour == FW_COLOUR_LATENCY;
  gboolean needs_key = !is_by_latency && heatmap->options.colour != FW_COLOUR_LEVEL;

  /* Rows without levels still show costs, threads or kinds of access, whose key stays. */
  if (reason && !needs_key) {
    paint_reason(&legend, reason, middle);
    return;
  }
  if (reason) {
    fw_pen_text(pen, pen->ink, reason, left, middle + LINE_SPACING / 2.0, width - left, 0);
    middle -= LINE_SPACING / 2.0;
  }
  if (heatmap->class_costs)
    paint_class_legend(&legend, middle);
  else if (is_by_latency)
    paint_latency_legend(&legend, middle);
  else
    paint_cost_legend(&legend, middle);
}
