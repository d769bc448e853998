/* Watches the calls of a function that may be in several places, or in none. Private to this
 * folder. One thread at a time for each image. */
#pragma once

#include "client/watch-names.h"
#include "model/event.h"

/* Gives @spec a debug register for each function of @lookup, up to @most. Its caveat names the
 * others, and the calls that were inlined. It sets @has_unchosen if one is still to be chosen at
 * run time. */
gboolean fw_watch_functions(FwImage *image, const FwLookup *lookup, guint most, FwEventSpec *spec,
                            gboolean *has_unchosen, GError **error);
