/* The visible part of an axis that can be zoomed and panned. This is only the arithmetic, without
 * GTK. The axis runs from 0 to @extent, in any unit, and the visible part always lies within it.
 *
 * A "position" is a place on the axis, in that unit. A "part" is a place in the viewport, from 0 at
 * its start to 1 at its end. It is a plain value, so any thread may have one. */
#pragma once

#include <glib.h>

typedef struct {
  double extent;   /* the length of the whole axis */
  double shortest; /* zooming in stops at this length */
  double start, length;
} FwViewport;

/* It shows the whole axis. Both numbers must be above 0. */
FwViewport fw_viewport_new(double extent, double shortest);

static inline double
fw_viewport_end(const FwViewport *viewport)
{
  return viewport->start + viewport->length;
}

/* How much of the axis is hidden before and after the viewport, as fractions of the whole. */
double fw_viewport_hidden_before(const FwViewport *viewport);
double fw_viewport_hidden_after(const FwViewport *viewport);

gboolean fw_viewport_contains(const FwViewport *viewport, double position);

/* A @part that is outside the viewport counts as its nearest end. */
double fw_viewport_position_at(const FwViewport *viewport, double part);

/* It is below 0 or above 1 for a @position that is hidden. */
double fw_viewport_part_at(const FwViewport *viewport, double position);

/* Shows @factor times as much, so INFINITY shows the whole axis. What is at the part @anchor stays
 * there, unless an end of the axis is in the way. */
void fw_viewport_zoom(FwViewport *viewport, double factor, double anchor);

/* The next three keep the length, and stop at the ends of the axis. */
void fw_viewport_move_to(FwViewport *viewport, double start);

/* @distance is in lengths of the viewport. */
void fw_viewport_pan(FwViewport *viewport, double distance);

/* Puts @position in the middle, unless it is visible already. */
void fw_viewport_reveal(FwViewport *viewport, double position);
