/* Holds a GtkPaned, whose two parts it puts one above the other, or side by side when it is too low
 * for that. It emits "changed" when it has arranged them anew. */
#pragma once

#include "ui/common/ui.h"

#define FW_TYPE_SPLIT (fw_split_get_type())
G_DECLARE_FINAL_TYPE(FwSplit, fw_split, FW, SPLIT, AdwBin)

/* Whether each part has only some of a small window's width. */
gboolean fw_split_is_narrow(FwSplit *self);

/* Whether a part has room for a table of many columns. */
gboolean fw_split_is_wide(FwSplit *self);
