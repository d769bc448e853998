/* What stands between the slashes of `pmu/term=value,alias/`. Private to the event parser. */
#pragma once

#include "events/pmu.h"

/* Adds a part on @pmu to @spec. */
gboolean fw_terms_add_part(FwEventSpec *spec, const FwPmu *pmu, const char *terms, GError **error);

/* For an event that has its parts already: only `name`, `period` and `freq`. */
gboolean fw_terms_apply(FwEventSpec *spec, const char *terms, GError **error);
