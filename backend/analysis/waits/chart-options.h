/* What a picture of a chart shows. */
#pragma once

#include <glib.h>

#define FW_CHART_MAX_OPEN 32

/* All zeros show the filter's range of time or else all of it, with the busiest lanes open. */
typedef struct {
  /* If this is set, the rest is as the window shows it. */
  gboolean is_as_seen;
  double from_ns, to_ns;
  gint64 open_tids[FW_CHART_MAX_OPEN];
  guint n_open;
  gboolean has_mark, at_waker;
  guint32 marked_sample;
} FwChartOptions;
