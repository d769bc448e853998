/* The arrows beside a listing's instructions. Private to the painter of listings. */
#pragma once

#include "analysis/code/instructions.h"
#include "render/paint.h"

typedef struct {
  const FwListing *listing;
  const GArray *arrows;
  guint selected;   /* the arrows from and to this instruction stand out */
  guint first, end; /* the instructions that are in sight */
  double first_y;   /* the middle of the first one's row */
  double row_height;
  double right; /* where the arrows touch the instructions */
} FwJumpArrows;

double fw_jump_arrows_width(const GArray *arrows);
void fw_jump_arrows_paint(const FwJumpArrows *jumps, FwPen *pen);
