/* The column beside source text that gives each line's share of a listing's cost. A line that has
 * instructions but no samples gets a dot. */
#pragma once

#include "analysis/code/instructions.h"

#include <gtksourceview/gtksource.h>

#define FW_TYPE_HEAT_GUTTER (fw_heat_gutter_get_type())
G_DECLARE_FINAL_TYPE(FwHeatGutter, fw_heat_gutter, FW, HEAT_GUTTER, GtkSourceGutterRenderer)

/* @file is one of the listing's own. The gutter keeps neither. */
void fw_heat_gutter_show(FwHeatGutter *self, const FwListing *listing, const char *file);
