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
#define LINE_SPACING 14

typedef struct {
  const FwHeatmap *heatmap;
  FwHeatScale scale;
  FwPen *pen;
  double left, width;
} Legend;

/* Returns where the text ends. */
static double
paint_legend_text(const Legend *legend, const char *text, double x, double middle)
{
  FwPen *pen = legend->pen;

  return x + fw_pen_whole_text(pen, pen->faint_ink, text, x, middle, legend->width - x);
}

static double
measure_swatch(const FwPen *pen, const char *title)
{
  return FW_LEGEND_INDENT + fw_pen_measure(pen, title) + LEGEND_GAP;
}

/* The ramp between the texts for its two ends, and then its meaning. Returns where that ends. It
 * starts under the cells, or as far to the left as leaves it room, and @spare pixels after it. */
static double
paint_ramp(const Legend *legend, const char *least, const char *greatest, const char *meaning,
           double spare, double middle)
{
  FwPen *pen = legend->pen;
  gboolean is_uniform = legend->scale.greatest == legend->scale.least;
  double needed = fw_pen_measure(pen, least) + fw_pen_measure(pen, greatest) +
                  fw_pen_measure(pen, meaning) + RAMP_WIDTH + 4 * RAMP_GAP + spare;
  double start = CLAMP(legend->width - needed, 0, legend->left);
  double x = round(paint_legend_text(legend, least, start, middle) + RAMP_GAP);

  for (int i = 0; i < RAMP_WIDTH; i += RAMP_STEP) {
    double part = is_uniform ? FW_UNIFORM_RAMP_PART : (double)i / RAMP_WIDTH;

    fw_pen_fill(pen, fw_heat_ramp_colour(pen, part), x + i, round(middle - RAMP_HEIGHT / 2.0),
                RAMP_STEP, RAMP_HEIGHT);
  }
  x = paint_legend_text(legend, greatest, x + RAMP_WIDTH + RAMP_GAP, middle);
  x += RAMP_GAP;
  return x + fw_pen_whole_text(pen, pen->faint_ink, meaning, x, middle, legend->width - spare - x);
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
    paint_ramp(legend, least, greatest, _("in a cell, logarithmic"), 0, middle);
}

static void
paint_latency_legend(const Legend *legend, double middle)
{
  g_autofree char *least = fw_format_count(to_integer(legend->scale.least));
  g_autofree char *greatest = fw_format_count(to_integer(legend->scale.greatest));
  double spare = measure_swatch(legend->pen, _("No latency"));
  double x = legend->left;

  if (legend->scale.greatest > 0)
    x = paint_ramp(legend, least, greatest, _("cycles of mean latency, logarithmic"), spare,
                   middle) +
        LEGEND_GAP;
  x = fw_pen_swatch(legend->pen, fw_heat_unknown_colour(), x, middle);
  paint_legend_text(legend, _("No latency"), x, middle);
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

/* Paints the swatches from @x on, within @room pixels. Returns where they end. */
static double
paint_swatches(const Legend *legend, double x, double middle, double room)
{
  const GPtrArray *titles = legend->heatmap->classes;
  FwPen *pen = legend->pen;
  double texts = 0, gaps = 0, scale;

  for (guint i = 0; i < titles->len; i++) {
    if (titles->pdata[i]) {
      texts += fw_pen_measure(pen, titles->pdata[i]);
      gaps += FW_LEGEND_INDENT + LEGEND_GAP;
    }
  }
  scale = fmin((room + LEGEND_GAP - gaps) / fmax(texts, 1), 1);
  for (guint i = 0; i < titles->len; i++) {
    const char *title = titles->pdata[i];

    if (!title)
      continue;
    x = fw_pen_swatch(pen, fw_heat_class_colour(legend->heatmap, pen, i), x, middle);
    x += fw_pen_whole_text(pen, pen->faint_ink, title, x, middle,
                           fw_pen_measure(pen, title) * scale);
    x += LEGEND_GAP;
  }
  return x;
}

/* The swatches and their meaning each get a line, if one cannot hold both. */
static void
paint_class_legend(const Legend *legend, double middle)
{
  const FwHeatmap *heatmap = legend->heatmap;
  g_autofree char *meaning = explain_classes(heatmap);
  double needed = fw_pen_measure(legend->pen, meaning);

  for (guint i = 0; i < heatmap->classes->len; i++)
    if (heatmap->classes->pdata[i])
      needed += measure_swatch(legend->pen, heatmap->classes->pdata[i]);
  if (needed <= legend->width) {
    double x = fmin(legend->width - needed, legend->left);

    paint_legend_text(legend, meaning, paint_swatches(legend, x, middle, needed), middle);
    return;
  }
  paint_swatches(legend, 0, middle - LINE_SPACING / 2.0, legend->width);
  paint_legend_text(legend, meaning, 0, middle + LINE_SPACING / 2.0);
}

/* A reason is a cause and a remedy, and each gets a line if one cannot hold both. */
static void
paint_reason(const Legend *legend, const char *reason, double middle)
{
  FwPen *pen = legend->pen;
  g_auto(GStrv) sentences = g_strsplit(reason, ". ", 2);
  g_autofree char *cause = g_strconcat(sentences[0], ".", NULL);
  double needed = fw_pen_measure(pen, reason);
  double x = legend->left + needed <= legend->width ? legend->left : 0;

  if (needed <= legend->width || !sentences[1]) {
    fw_pen_whole_text(pen, pen->ink, reason, x, middle, legend->width - x);
    return;
  }
  fw_pen_whole_text(pen, pen->ink, cause, 0, middle - LINE_SPACING / 2.0, legend->width);
  fw_pen_whole_text(pen, pen->ink, sentences[1], 0, middle + LINE_SPACING / 2.0, legend->width);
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
    double x = left + fw_pen_measure(pen, reason) <= width ? left : 0;

    fw_pen_whole_text(pen, pen->ink, reason, x, middle + LINE_SPACING / 2.0, width - x);
    middle -= LINE_SPACING / 2.0;
  }
  if (heatmap->class_costs)
    paint_class_legend(&legend, middle);
  else if (is_by_latency)
    paint_latency_legend(&legend, middle);
  else
    paint_cost_legend(&legend, middle);
}
