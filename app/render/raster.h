/* Fills many small rectangles of whole pixels. cairo takes about a microsecond for each, which is
 * too long for a hundred thousand. So for a pen that draws pixels they are written into an image,
 * which is drawn once at the end. For an SVG they stay rectangles. */
#pragma once

#include "render/paint.h"

typedef struct {
  FwPen *pen;
  cairo_rectangle_int_t area;
  cairo_surface_t *image; /* NULL if the pen draws no pixels */
  guint32 *pixels;
  gsize pixels_in_row;
} FwRaster;

/* What lies outside @area is cut off. */
FwRaster fw_raster_begin(FwPen *pen, cairo_rectangle_int_t area);
void fw_raster_fill(const FwRaster *raster, guint32 rgb, int x, int y, int width, int height);
void fw_raster_end(FwRaster *raster);

/* The inverse of fw_colour_hex(). */
guint32 fw_colour_to_hex(FwColour colour);
