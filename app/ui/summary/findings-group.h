/* The findings of a selection, and below them what else was looked for and what could not be.
 *
 * They cover all events, so they stay as they are while the filter does. */
#pragma once

#include "analysis/select/selection.h"
#include "ui/common/ui.h"

#define FW_TYPE_FINDINGS_GROUP (fw_findings_group_get_type())
G_DECLARE_FINAL_TYPE(FwFindingsGroup, fw_findings_group, FW, FINDINGS_GROUP, AdwBin)

/* Stops any search for another selection, and shows that new findings are on their way. */
void fw_findings_group_expect(FwFindingsGroup *self, const FwSelection *selection);

/* Starts the search, on another thread. */
void fw_findings_group_search(FwFindingsGroup *self, FwSelection *selection);
