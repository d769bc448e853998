#include "render/level-bar.h"

#include "render/heatmap-colours.h"

#include <math.h>

/* In pixels. One access from RAM in a million can be what a program waits for. */
#define LEAST_PART_WIDTH 2
#define CORNER_RADIUS 3
#define LABEL_MARGIN 3

/* A colour that is darker than this gets a white label. */
#define DARK_LUMA 0.42

static void
clip_to_rounded_box(cairo_t *cr, double x, double y, double width, double height)
{
  double left = x + CORNER_RADIUS, right = x + width - CORNER_RADIUS;
  double top = y + CORNER_RADIUS, bottom = y + height - CORNER_RADIUS;

  cairo_new_sub_path(cr);
  cairo_arc(cr, right, top, CORNER_RADIUS, -G_PI_2, 0);
  cairo_arc(cr, right, bottom, CORNER_RADIUS, 0, G_PI_2);
  cairo_arc(cr, left, bottom, CORNER_RADIUS, G_PI_2, G_PI);
  cairo_arc(cr, left, top, CORNER_RADIUS, G_PI, G_PI + G_PI_2);
  cairo_clip(cr);
}

static FwColour
label_colour(FwColour background)
{
  double luma = 0.299 * background.red + 0.587 * background.green + 0.114 * background.blue;

  return fw_colour_hex(luma < DARK_LUMA ? 0xffffff : 0x000000);
}

static gboolean
fits(FwPen *pen, const char *text, double width)
{
  int text_width;

  pango_layout_set_width(pen->layout, -1);
  pango_layout_set_text(pen->layout, text, -1);
  pango_layout_get_pixel_size(pen->layout, &text_width, NULL);
  return text_width + 2 * LABEL_MARGIN <= width;
}

/* The level with its share, or else the level alone, or else nothing. */
static void
paint_label(FwPen *pen, FwTier tier, double share, double x, double middle, double width)
{
  /* Rounded down, so that "100%" means all. */
  g_autofree char *full = g_strdup_printf("%s %.0f%%", fw_tier_title(tier), floor(100 * share));
  const char *text = fits(pen, full, width) ? full : fw_tier_title(tier);

  if (fits(pen, text, width))
    fw_pen_text(pen, label_colour(fw_tier_colour(tier)), text, x, middle, width, 0.5);
}

void
fw_level_bar_paint(FwPen *pen, const FwLevelMix *mix, double x, double y, double width,
                   double height)
{
  double total = (double)fw_level_mix_total(mix);
  double shared_width = width; /* what is left once each level has its least */
  double end = x;

  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    if (mix->costs[tier] > 0)
      shared_width -= LEAST_PART_WIDTH;

  cairo_save(pen->cr);
  clip_to_rounded_box(pen->cr, x, y, width, height);
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++) {
    double start = round(end);
    double share;

    if (mix->costs[tier] == 0)
      continue;
    share = (double)mix->costs[tier] / total;
    end += LEAST_PART_WIDTH + share * MAX(shared_width, 0);
    fw_pen_fill(pen, fw_tier_colour(tier), start, y, round(end) - start, height);
    paint_label(pen, tier, share, start, y + height / 2, round(end) - start);
  }
  cairo_restore(pen->cr);
}
