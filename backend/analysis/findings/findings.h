/* What a recording shows, ranked by cost, and what was looked for besides. It never changes, so any
 * thread may read it. */
#pragma once

#include "analysis/findings/search.h"

typedef struct {
  FwSelection *selection;
  GArray *list;    /* FwFinding, the costliest first */
  GArray *remarks; /* FwRemark */
} FwFindings;

/* It covers the samples that match the filter of @selection, of every event unless @only_its_event
 * is set. @progress may be NULL. It fails only if that cancels it. */
FwFindings *fw_findings_new(FwSelection *selection, gboolean only_its_event,
                            const FwProgress *progress, GError **error);
void fw_findings_free(FwFindings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwFindings, fw_findings_free)

static inline const FwFinding *
fw_findings_get(const FwFindings *findings, guint index)
{
  return &g_array_index(findings->list, FwFinding, index);
}

/* What to say in place of an empty list. It claims no more than was looked for. */
const char *fw_findings_why_none(const FwFindings *findings);

/* The heading above the remarks that have @outcome. */
const char *fw_outcome_title(FwOutcome outcome);
