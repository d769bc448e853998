/* What was recorded, where and how, and how far it can be trusted. Any thread. */
#pragma once

#include "analysis/tables/table.h"

typedef struct {
  const char *title;
  char *text; /* printable */
} FwFact;

typedef struct {
  GArray *facts;       /* FwFact */
  FwTable *events;     /* a row for each */
  GPtrArray *warnings; /* what makes the numbers less than the whole truth */
  GPtrArray *notes;
  guint64 stacks, complete_stacks; /* of the selected samples */
  guint64 frames, named_frames;
} FwSummary;

FwSummary *fw_summary_new(FwSelection *selection);
void fw_summary_free(FwSummary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwSummary, fw_summary_free)

FwTable *fw_events_table(FwSelection *selection);

/* The printable warnings that go with any view of @selection. */
GPtrArray *fw_selection_warnings(const FwSelection *selection);

/* Of those, the one for samples that weighing by latency hides; or NULL. */
char *fw_selection_weightless(const FwSelection *selection);

/* Such as "cpu-clock · 1,200 of 3,000 samples · 1.20 s · 4 lost". */
char *fw_selection_describe(const FwSelection *selection);

/* Why a selection has no samples, and what to do. */
char *fw_selection_why_empty(const FwSelection *selection);
