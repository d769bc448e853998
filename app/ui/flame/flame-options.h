/* The options of a flame graph, as the actions that its menu and its buttons share. The grouping is
 * remembered for the next session. Private to this folder. */
#pragma once

#include "analysis/calls/tree.h"

#include <gio/gio.h>

/* The group emits "action-state-changed" when the user changes an option. */
GActionGroup *fw_flame_options_new(const FwProfile *profile);

FwTreeOptions fw_flame_options_get(GActionGroup *actions);
