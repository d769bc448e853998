/* Paints a call tree as a flame graph. In a comparison, the stacks that only the baseline has stand
 * to the right of it. */
#pragma once

#include "render/flame-colours.h"
#include "render/flame-legend.h"
#include "render/flame-text.h"

/* The height of a row, in pixels. */
#define FW_FLAME_ROW 20

typedef struct {
  const FwTree *tree;
  guint32 zoom; /* the item that fills the width */
  /* From fw_tree_search(), for the tree and for its vanished stacks; or NULL. */
  const guint8 *matches, *vanished_matches;
  double scroll; /* how many pixels are out of sight at the root's end */
} FwFlame;

/* The height of all rows that have a visible box at this width. */
double fw_flame_height(const FwFlame *flame, double width);

/* The root is at the bottom, or for a bottom-up tree at the top. */
void fw_flame_paint(const FwFlame *flame, FwPen *pen, double width, double height);

FwPicture *fw_flame_picture(FwSelection *selection, FwTreeOptions options);
