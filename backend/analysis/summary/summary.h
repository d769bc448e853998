/* What was recorded, where and how, and how far it can be trusted. Any thread. */
#pragma once

#include "analysis/summary/events-table.h"
#include "analysis/summary/heap-totals.h"
#include "analysis/summary/own-share.h"
#include "analysis/summary/warnings.h"
#include "analysis/tables/captions.h"

typedef struct {
  const char *title;
  char *text; /* printable */
} FwFact;

typedef struct {
  GArray *facts;       /* FwFact */
  FwTable *events;     /* a row for each */
  FwTable *wall_time;  /* how it divides; NULL if the session has no waits */
  FwHeapTotals *heap;  /* NULL if the session has no heap */
  GPtrArray *warnings; /* what makes the numbers less than the whole truth */
  GPtrArray *notes;
  FwOwnShare own_share;

  /* These count the selected samples and their frames. The shares in the texts go by cost. */
  guint64 stacks, complete_stacks;
  guint64 frames, named_frames;
} FwSummary;

FwSummary *fw_summary_new(FwSelection *selection);
void fw_summary_free(FwSummary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwSummary, fw_summary_free)
