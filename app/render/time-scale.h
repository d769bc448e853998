/* Where a time is on the screen. Every view that has time across it takes its scale from here, so
 * views of one width that show the same time agree to the pixel. Any thread. */
#pragma once

#include "render/paint.h"

/* Times are since the start of the recording. To the left of @left are the view's labels. */
typedef struct {
  double from_ns, to_ns;
  double left, width;
} FwTimeScale;

/* Where time begins in a view of this width. It runs to the right edge. */
double fw_time_left(double view_width);

FwTimeScale fw_time_scale_new(double from_ns, double to_ns, double view_width);

/* These two are each other's inverse. They neither round, nor stop at the edges. */
double fw_time_scale_x(const FwTimeScale *scale, double ns);
double fw_time_scale_ns(const FwTimeScale *scale, double x);

/* @ns in seconds, with the digits that tell one pixel from the next. */
char *fw_time_scale_format(const FwTimeScale *scale, double ns);

/* Paints ticks and their labels below @y. */
void fw_time_scale_paint(const FwTimeScale *scale, FwPen *pen, double y);
