/* What a click in a view does to the filter. Any thread.
 *
 * A *pick* is the filter for what was clicked, such as `tid == 7`. Joined to an earlier `tid == 5`
 * with a comma, it would leave no samples. So it takes the place of the earlier choices about the
 * same subject, or becomes an alternative to them. */
#pragma once

#include "filter/filter.h"

typedef enum {
  FW_PICK_INSTEAD,
  FW_PICK_ALSO, /* if it has been picked already, this takes it out again */
} FwPickMode;

/* The terms that choose threads. */
#define FW_THREAD_FIELDS (FW_BIT(PID) | FW_BIT(TID) | FW_BIT(COMM))

/* The text of @filter after @pick. */
char *fw_filter_pick(const FwFilter *filter, const FwFilter *pick, FwPickMode mode);

/* @filter without its choices about @fields: what a pick could bring back. NULL if it has none. */
FwFilter *fw_filter_without_choices(const FwFilter *filter, FwFields fields);

/* The shortest time since the start that holds all of @filter's ranges of time. FALSE if those do
 * not confine it. */
gboolean fw_filter_time_span(const FwFilter *filter, guint64 *from_ns, guint64 *to_ns);
