/* Every view that there is. The choices of `report --view` and `export --view`, their help, the
 * shell's completion and the window's Export menu all follow from this list. Any thread. */
#pragma once

#include "views/view.h"

/* In the order in which they are offered. The last has a NULL name. */
const FwView *fw_views(void);

/* NULL if there is no view called @name. */
const FwView *fw_view_find(const char *name);

typedef gboolean (*FwViewPredicate)(const FwView *view);

/* The names of the views that @is_wanted accepts. */
GStrv fw_view_names(FwViewPredicate is_wanted);
