#include "render/flame-legend.h"

#include "analysis/memory/memory.h"
#include "render/flame-colours.h"
#include "render/flame-text.h"

#include <math.h>

/* These are in pixels. */
#define ENTRY_GAP 16
#define FRAME_THICKNESS 2
#define UNDERLINE_DROP 3
#define UNDERLINE_HEIGHT 2

void
fw_flame_paint_frame(FwPen *pen, double x, double y, double width, double height)
{
  const double inset = FRAME_THICKNESS / 2.0;

  cairo_save(pen->cr);
  fw_pen_colour(pen, pen->ink);
  cairo_set_line_width(pen->cr, FRAME_THICKNESS);
  cairo_rectangle(pen->cr, x + inset, y + inset, width - 2 * inset, height - 2 * inset);
  cairo_stroke(pen->cr);
  cairo_restore(pen->cr);
}

static double
measure(const GArray *legend, const FwPen *pen)
{
  double width = 0;

  for (guint i = 0; i < legend->len; i++)
    width += FW_LEGEND_INDENT + fw_pen_measure(pen, g_array_index(legend, FwLegendEntry, i).text) +
             ENTRY_GAP;
  return width;
}

/* This and the next paint from @x on, and return where they end. */
static double
paint_colours(const FwTree *tree, FwPen *pen, double x, double width, double middle)
{
  const char *why_not = fw_flame_shows_tiers(tree) ? fw_why_no_levels(tree->selection) : NULL;
  g_autoptr(GArray) full = fw_flame_list_colours(tree, pen, TRUE);
  g_autoptr(GArray) brief = fw_flame_list_colours(tree, pen, FALSE);
  const GArray *legend = measure(full, pen) <= width - x ? full : brief;

  if (why_not)
    return x + fw_pen_text(pen, pen->ink, why_not, x, middle, width - x, 0) + ENTRY_GAP;
  for (guint i = 0; i < legend->len; i++) {
    const FwLegendEntry *entry = &g_array_index(legend, FwLegendEntry, i);

    x = fw_pen_legend(pen, entry->colour, entry->text, x, middle);
  }
  return x;
}

static double
paint_largest_change(const FwTree *tree, FwPen *pen, double x, double width, double middle)
{
  g_autofree char *text = fw_flame_describe_largest_change(tree);

  if (!text)
    return x;
  fw_flame_paint_frame(pen, round(x), round(middle - FW_SWATCH_SIZE / 2.0), FW_SWATCH_SIZE,
                       FW_SWATCH_SIZE);
  x += FW_LEGEND_INDENT;
  return x + fw_pen_text(pen, pen->ink, text, x, middle, width / 2, 0) + ENTRY_GAP;
}

void
fw_flame_paint_legend(const FwTree *tree, FwPen *pen, double width, double middle)
{
  double x = paint_largest_change(tree, pen, 0, width, middle);

  x = paint_colours(tree, pen, x, width, middle);
  /* Its swatch is only the underline that inlined functions have. */
  if (tree->outline->has_inlined) {
    fw_pen_fill(pen, pen->faint_ink, round(x), round(middle + UNDERLINE_DROP), FW_SWATCH_SIZE,
                UNDERLINE_HEIGHT);
    fw_pen_text(pen, pen->faint_ink, _("Inlined"), x + FW_LEGEND_INDENT, middle, width, 0);
  }
}
