/* Paints a call tree as a flame graph. The items of its boxes are the tree's nodes. */
#pragma once

#include "render/flame-colours.h"

/* The height of a row, in pixels. */
#define FW_FLAME_ROW 20

typedef struct {
  const FwTree *tree;
  guint32 zoom;          /* the node that fills the width */
  const guint8 *matches; /* from fw_tree_search(), or NULL */
  double scroll;         /* how many pixels are out of sight at the root's end */
} FwFlame;

/* The height of all rows that have a visible box at this width. */
double fw_flame_height(const FwFlame *flame, double width);

/* The root is at the bottom, or for a bottom-up tree at the top. */
void fw_flame_paint(const FwFlame *flame, FwPen *pen, double width, double height);

/* The printable lines of a node's tooltip. */
char *fw_flame_explain(const FwTree *tree, guint32 node);

FwPicture *fw_flame_picture(FwSelection *selection, FwTreeOptions options);
