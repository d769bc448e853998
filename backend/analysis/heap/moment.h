/* The part of a filter that asks who held the heap at some moment, or at the end. A chart of the
 * heap marks that moment, and so is drawn from the rest of the filter. Any thread. */
#pragma once

#include "analysis/select/selection.h"

typedef enum {
  FW_MOMENT_NONE,
  FW_MOMENT_TIME, /* as fw_held_at_clause() writes it */
  FW_MOMENT_END,  /* FW_LIVE_CLAUSE */
} FwMomentKind;

typedef struct {
  FwMomentKind kind;
  guint64 time_ns; /* of FW_MOMENT_TIME, on the perf clock */
} FwMoment;

/* Returns @filter without its moment, which it sets. If it has both kinds, it loses both, and
 * @moment becomes the time. */
FwFilter *fw_filter_take_moment(const FwFilter *filter, const FwProfile *profile, FwMoment *moment);

/* The text of @filter, with @moment in the place of any that it has. */
char *fw_filter_with_moment(const FwFilter *filter, const FwProfile *profile, FwMoment moment);
