/* Finds the name that a filter was probably meant to have. Any thread. */
#pragma once

#include "filter/filter.h"
#include "model/profile.h"

/* If @filter asks for a function, binary or thread that @profile does not have, this returns the
 * nearest name that it does have, and sets @unknown. Otherwise NULL. Both are untrusted text. */
const char *fw_nearest_name(const FwProfile *profile, const FwFilter *filter, const char **unknown);

/* Whether one @comparison asks for such a name, even if no other is near it. */
gboolean fw_profile_lacks_name(const FwProfile *profile, const FwFilter *comparison);
