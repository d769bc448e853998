/* Values of a term that occur in a profile, for completion. Any thread. */
#pragma once

#include "model/profile.h"

/* Up to @most distinct values that contain @typed, in any letter case, as text that it owns. Those
 * that start with it come first. */
GPtrArray *fw_suggest_values(const FwProfile *profile, FwField field, const char *typed,
                             guint most);
