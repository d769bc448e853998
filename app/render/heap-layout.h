/* What a chart of the heap shows, and where its parts are. Any thread.
 *
 * The legend is in the margin that every view of time has on its left. To its right are a heading,
 * perhaps a strip for the resident size, and the plot of the bands. */
#pragma once

#include "analysis/heap/live-bytes.h"
#include "render/time-scale.h"

#define FW_HEAP_HEADING_HEIGHT 20

typedef struct {
  const FwLiveBytes *live;
  double from_ns, to_ns;  /* the visible time, since the start */
  const FwHeapSite *site; /* the chosen one of @live, or NULL */
} FwHeapChart;

/* What a box of the chart is about. */
typedef struct {
  gboolean has_moment; /* a box of the legend has none */
  FwHeldBytes held;
  int band;       /* -1 above the bands */
  guint n_others; /* the sites in FW_OTHER_BAND */
} FwHeapItem;

typedef struct {
  FwHeapChart chart;
  const FwProfile *profile;
  FwTimeScale scale;
  double height;

  /* A low chart has room to name only the largest bands. The rest join FW_OTHER_BAND. */
  guint n_named, n_others;
  guint8 bands[FW_N_BANDS]; /* those that are drawn, from the bottom up */
  guint n_bands;
  double row_height; /* in the legend */
} FwHeapLayout;

FwHeapLayout fw_heap_lay_out(FwHeapChart chart, double width, double height);

/* @held, in the bands that are drawn. */
FwHeldBytes fw_heap_layout_merge(const FwHeapLayout *layout, FwHeldBytes held);

/* The first time on the perf clock that is at @x or to its right, and the place of such a time. */
guint64 fw_heap_layout_time(const FwHeapLayout *layout, double x);
double fw_heap_layout_x(const FwHeapLayout *layout, guint64 time_ns);

/* The highest moment of the @width pixels from @x on. Unless that is the peak, its time is as round
 * as it can be. */
FwHeldBytes fw_heap_layout_highest(const FwHeapLayout *layout, double x, double width);

/* The site of @band, or NULL for FW_OTHER_BAND. */
const FwHeapSite *fw_heap_layout_site(const FwHeapLayout *layout, guint band);

FwColour fw_heap_band_colour(const FwPen *pen, guint band);

/* Adds a box for @item to @pen, and the item to @items. */
void fw_heap_add_box(FwPen *pen, GArray *items, cairo_rectangle_t area, const FwHeapItem *item);
