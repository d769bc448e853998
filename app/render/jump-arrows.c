#include "render/jump-arrows.h"

#include "analysis/code/jumps.h"

#include <math.h>

/* In pixels. */
#define LANE_WIDTH 5
#define HOOK_LENGTH 5
#define HEAD_LENGTH 6
#define HEAD_HALF_WIDTH 3.5

double
fw_jump_arrows_width(const GArray *arrows)
{
  guint n_lanes = 0;

  for (guint i = 0; i < arrows->len; i++)
    n_lanes = MAX(n_lanes, g_array_index(arrows, FwArrow, i).lane + 1);
  return n_lanes > 0 ? HEAD_LENGTH + n_lanes * LANE_WIDTH : 0;
}

/* A row that is out of sight counts as one just beyond the edge, since cairo's range is limited. */
static double
middle_of(const FwJumpArrows *jumps, guint instruction)
{
  double row = CLAMP((double)instruction - jumps->first, -1, jumps->end - jumps->first + 1.0);

  /* A line of one pixel is sharp in the middle of a pixel. */
  return floor(jumps->first_y + row * jumps->row_height) + 0.5;
}

static gboolean
is_selected(const FwJumpArrows *jumps, const FwArrow *arrow)
{
  if (jumps->selected == FW_NO_INSTRUCTION)
    return FALSE;
  return arrow->target == jumps->selected ||
         arrow->target == fw_listing_instruction(jumps->listing, jumps->selected)->jump_to;
}

/* The arrows in the crowded lane would run into each other, so they have only their ends until they
 * are selected. A hook on each tail shows which way it goes. */
static void
paint_arrow(const FwJumpArrows *jumps, FwPen *pen, const FwArrow *arrow)
{
  double x = floor(jumps->right - HEAD_LENGTH - (arrow->lane + 1) * LANE_WIDTH) + 0.5;
  double target_y = middle_of(jumps, arrow->target);
  cairo_t *cr = pen->cr;

  if (arrow->lane != FW_CROWDED_LANE || is_selected(jumps, arrow)) {
    cairo_move_to(cr, x, middle_of(jumps, arrow->first));
    cairo_line_to(cr, x, middle_of(jumps, arrow->last));
  }
  for (guint i = MAX(arrow->first, jumps->first); i <= arrow->last && i < jumps->end; i++) {
    if (fw_listing_instruction(jumps->listing, i)->jump_to == arrow->target) {
      cairo_move_to(cr, x, middle_of(jumps, i) + (arrow->target > i ? HOOK_LENGTH : -HOOK_LENGTH));
      cairo_line_to(cr, x, middle_of(jumps, i));
      cairo_line_to(cr, jumps->right - 1, middle_of(jumps, i));
    }
  }
  cairo_move_to(cr, x, target_y);
  cairo_line_to(cr, jumps->right - HEAD_LENGTH, target_y);
  cairo_stroke(cr);

  cairo_move_to(cr, jumps->right, target_y);
  cairo_line_to(cr, jumps->right - HEAD_LENGTH, target_y - HEAD_HALF_WIDTH);
  cairo_line_to(cr, jumps->right - HEAD_LENGTH, target_y + HEAD_HALF_WIDTH);
  cairo_fill(cr);
}

static void
paint_arrows(const FwJumpArrows *jumps, FwPen *pen, gboolean those_selected)
{
  for (guint i = 0; i < jumps->arrows->len; i++) {
    const FwArrow *arrow = &g_array_index(jumps->arrows, FwArrow, i);
    gboolean is_in_sight = arrow->first < jumps->end && arrow->last >= jumps->first;

    if (is_in_sight && is_selected(jumps, arrow) == those_selected)
      paint_arrow(jumps, pen, arrow);
  }
}

void
fw_jump_arrows_paint(const FwJumpArrows *jumps, FwPen *pen)
{
  cairo_save(pen->cr);
  cairo_set_line_cap(pen->cr, CAIRO_LINE_CAP_SQUARE);
  cairo_set_line_width(pen->cr, 1);
  fw_pen_colour(pen, fw_colour_mix(pen->paper, pen->faint_ink, pen->is_high_contrast ? 1 : 0.7));
  paint_arrows(jumps, pen, FALSE);

  cairo_set_line_width(pen->cr, 2);
  fw_pen_colour(pen, pen->accent);
  paint_arrows(jumps, pen, TRUE);
  cairo_restore(pen->cr);
}
