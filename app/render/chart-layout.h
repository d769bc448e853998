/* Where the lanes of a chart are, and what its boxes stand for. A lane is a band of states. An open
 * one has its stacks below the band, with the outermost function at the top. */
#pragma once

#include "analysis/waits/chart-bars.h"
#include "analysis/waits/chart-options.h"
#include "analysis/waits/chart-wakers.h"

/* In pixels. A band and each call have a row. */
#define FW_CHART_BAND_ROW 22
#define FW_CHART_BAND_TOP 2
#define FW_CHART_BAND_HEIGHT 18
#define FW_CHART_CALL_ROW 18

typedef enum {
  FW_LANE_CLOSED,
  FW_LANE_OPEN,
  FW_LANE_HIDDEN,
} FwLaneState;

typedef struct {
  const FwChart *chart;
  double from_ns, to_ns;
  const guint8 *lanes; /* an FwLaneState for each thread */
  FwChartMark mark;
  double scroll; /* how many pixels are hidden above */
} FwChartLayout;

/* Opens the lanes of up to @count threads: those with the most slices that match the filter. */
void fw_chart_open_busiest(const FwChart *chart, guint8 *lanes, guint count);

/* These carry what a layout shows to another chart of the same session. */
FwChartOptions fw_chart_layout_options(const FwChartLayout *layout);
void fw_chart_open_as_in(const FwChart *chart, guint8 *lanes, const FwChartOptions *options);

/* Where an arrow key leads from the mark: @across its lane, or @down to the same time in another.
 * One of the two is 1 or -1. Without a mark, it is the first lane's. NULL if there is no slice. */
const FwSlice *fw_chart_layout_step(const FwChartLayout *layout, int across, int down);

/* 0 for a hidden lane. A filter that chooses threads hides the others, but for those of the mark.
 */
int fw_chart_lane_height(const FwChartLayout *layout, guint thread);

/* Where the lane of @thread begins, or where the last one ends. This leaves out the scrolling. */
double fw_chart_lane_top(const FwChartLayout *layout, guint thread);

/* The columns of a view of this width. Time begins at fw_time_left() of it. */
FwChartGrid fw_chart_grid(const FwChartLayout *layout, double width);

typedef enum {
  FW_CHART_NAME,
  FW_CHART_GAP, /* a lane's time between its slices */
  FW_CHART_SLICE,
  FW_CHART_CALL,
} FwChartItemKind;

typedef struct {
  FwChartItemKind kind;
  guint thread;
  const FwSlice *first, *last; /* that a slice or a call has in sight */
  guint32 stack;               /* of a call, whose function is the innermost */
  gboolean hides_calls;        /* there are more than the lane has room for */
} FwChartItem;

/* The slice of @item that is nearest to the time @ns. NULL for a name or a gap. */
const FwSlice *fw_chart_item_slice(const FwChartItem *item, double ns);

/* Printable lines. */
char *fw_chart_explain(const FwChartLayout *layout, const FwChartItem *item);
