/* A popover that lists functions by their cost, and finds them by any part of their name. It emits
 * "chosen" with the FwSymbol that the user picks. */
#pragma once

#include "ui/common/ui.h"

#define FW_TYPE_FUNCTION_CHOOSER (fw_function_chooser_get_type())
G_DECLARE_FINAL_TYPE(FwFunctionChooser, fw_function_chooser, FW, FUNCTION_CHOOSER, GtkPopover)

/* It keeps a reference to @choices, which is from fw_code_choices(). Shares are of @whole. */
void fw_function_chooser_offer(FwFunctionChooser *self, GArray *choices, guint64 whole);
