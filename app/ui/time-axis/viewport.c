#include "ui/time-axis/viewport.h"

FwViewport
fw_viewport_new(double extent, double shortest)
{
  return (FwViewport){.extent = extent, .shortest = shortest, .start = 0, .length = extent};
}

double
fw_viewport_hidden_before(const FwViewport *viewport)
{
  return viewport->start / viewport->extent;
}

double
fw_viewport_hidden_after(const FwViewport *viewport)
{
  /* Rounding can put the end a little beyond the extent. */
  return MAX(1 - fw_viewport_end(viewport) / viewport->extent, 0);
}

gboolean
fw_viewport_contains(const FwViewport *viewport, double position)
{
  return position >= viewport->start && position < fw_viewport_end(viewport);
}

double
fw_viewport_position_at(const FwViewport *viewport, double part)
{
  return viewport->start + CLAMP(part, 0, 1) * viewport->length;
}

double
fw_viewport_part_at(const FwViewport *viewport, double position)
{
  return (position - viewport->start) / viewport->length;
}

void
fw_viewport_zoom(FwViewport *viewport, double factor, double anchor)
{
  double old_length = viewport->length;
  double wanted_length = MAX(old_length * factor, viewport->shortest);

  viewport->length = MIN(wanted_length, viewport->extent);
  fw_viewport_move_to(viewport,
                      viewport->start + (old_length - viewport->length) * CLAMP(anchor, 0, 1));
}

void
fw_viewport_move_to(FwViewport *viewport, double start)
{
  viewport->start = CLAMP(start, 0, viewport->extent - viewport->length);
}

void
fw_viewport_pan(FwViewport *viewport, double distance)
{
  fw_viewport_move_to(viewport, viewport->start + distance * viewport->length);
}

void
fw_viewport_reveal(FwViewport *viewport, double position)
{
  if (!fw_viewport_contains(viewport, position))
    fw_viewport_move_to(viewport, position - viewport->length / 2);
}
