/* Where a watchpoint was at each time, and when it saw nothing. It never changes once it is made,
 * so any thread may read it. */
#pragma once

#include "analysis/watch/hit-list.h"

/* Both lists have indexes of the profile's spans in place of samples. */
typedef struct {
  FwHitList all;
  FwHitList gaps; /* those in which it may have missed an access */
  guint n_places; /* the spans in which it was armed */
} FwSpanLists;

/* The lists are empty for a watchpoint that stayed where it was. */
FwSpanLists fw_span_lists_new(const FwProfile *profile, const FwEvent *event);
void fw_span_lists_clear(FwSpanLists *lists);

/* The index in @lists->all of the span that has @time, or -1 before the first. */
int fw_span_lists_find(const FwSpanLists *lists, double time);

/* A few translated words. NULL for a watch that is armed. */
const char *fw_span_state_describe(FwSpanState state);
