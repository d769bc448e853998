/* Paints a function's instructions below a row of headings. The item of each box is the index of an
 * instruction. The pen's font must be monospaced. */
#pragma once

#include "analysis/code/mark.h"
#include "render/paint.h"

/* In pixels. */
#define FW_LISTING_ROW 19
#define FW_LISTING_HEADING 24

typedef struct {
  const FwListing *listing;
  const GArray *arrows; /* from fw_listing_arrows() */
  FwCodeMark mark;
  double scroll; /* how many pixels of rows are out of sight at the top */
} FwListingLayout;

/* A narrow view leaves out the columns that matter least. */
void fw_listing_paint(const FwListingLayout *layout, FwPen *pen, double width, double height);

/* The background of a cost, which is @total of the @greatest in its column. It is warm for a cost
 * of the code itself, and cool for one that is mostly in calls. Ordinary text is legible on it. */
FwColour fw_code_heat_colour(gboolean is_dark, FwWeight self, FwWeight total, guint64 greatest);
