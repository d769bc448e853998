/* What stands between the slashes of `pmu/term=value,alias/`. Private to the event parser. */
#pragma once

#include "events/pmu.h"

/* Adds a part on @pmu to @spec. */
gboolean fw_terms_add_part(FwEventSpec *spec, const FwPmu *pmu, const char *terms, GError **error);

/* The event that must lead the group of @part, which is on the core PMU @pmu; 0 for none. */
guint64 fw_terms_leader_config(const FwPmu *pmu, const FwEventPart *part);

/* For an event that has its parts already: only `name`, `period` and `freq`. */
gboolean fw_terms_apply(FwEventSpec *spec, const char *terms, GError **error);
