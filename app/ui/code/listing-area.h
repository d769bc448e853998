/* A function's instructions, which the pointer and the keys choose from. It shows a mark but never
 * moves it: that is for its owner, which these signals tell what the user wants.
 *
 *     "chosen" (instruction)      a click, or an arrow key
 *     "activated" (instruction)   a double click, or Enter
 *     "menu" (x, y)               a right click, or the menu key */
#pragma once

#include "analysis/code/mark.h"
#include "ui/common/ui.h"

#define FW_TYPE_LISTING_AREA (fw_listing_area_get_type())
G_DECLARE_FINAL_TYPE(FwListingArea, fw_listing_area, FW, LISTING_AREA, AdwBin)

/* @mark is in @listing. If its instruction is out of sight, the area scrolls to it. */
void fw_listing_area_show(FwListingArea *self, FwListing *listing, FwCodeMark mark);
