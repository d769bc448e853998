/* Asks which part to open of a session that is too large. */
#pragma once

#include "filter/filter.h"
#include "ui/common/ui.h"

/* @reason is the error that says how large it is. @open is called unless the user cancels. */
typedef void (*FwOpenPartFunc)(GtkWindow *window, const FwFilter *part);
void fw_ask_for_part(GtkWindow *window, const GError *reason, FwOpenPartFunc open);
