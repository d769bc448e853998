#include "render/raster.h"

#include <math.h>

#define OPAQUE 0xff000000U

FwRaster
fw_raster_begin(FwPen *pen, cairo_rectangle_int_t area)
{
  FwRaster raster = {.pen = pen, .area = area};

  if (cairo_surface_get_type(cairo_get_target(pen->cr)) != CAIRO_SURFACE_TYPE_IMAGE)
    return raster;
  raster.image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, area.width, area.height);
  raster.pixels = (guint32 *)cairo_image_surface_get_data(raster.image);
  raster.pixels_in_row = cairo_image_surface_get_stride(raster.image) / sizeof(guint32);
  /* cairo refuses an image that is too large. */
  if (!raster.pixels)
    g_clear_pointer(&raster.image, cairo_surface_destroy);
  return raster;
}

void
fw_raster_fill(const FwRaster *raster, guint32 rgb, int x, int y, int width, int height)
{
  const cairo_rectangle_int_t *area = &raster->area;
  int left = MAX(x - area->x, 0), right = MIN(x + width - area->x, area->width);
  int top = MAX(y - area->y, 0), bottom = MIN(y + height - area->y, area->height);

  if (left >= right || top >= bottom)
    return;
  if (!raster->image) {
    fw_pen_fill(raster->pen, fw_colour_hex(rgb), area->x + left, area->y + top, right - left,
                bottom - top);
    return;
  }
  for (int row = top; row < bottom; row++) {
    guint32 *pixels = raster->pixels + row * raster->pixels_in_row;

    for (int column = left; column < right; column++)
      pixels[column] = OPAQUE | rgb;
  }
}

void
fw_raster_end(FwRaster *raster)
{
  cairo_t *cr = raster->pen->cr;

  if (!raster->image)
    return;
  cairo_surface_mark_dirty(raster->image);
  cairo_save(cr);
  cairo_set_source_surface(cr, raster->image, raster->area.x, raster->area.y);
  cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_NEAREST);
  cairo_paint(cr);
  cairo_restore(cr);
  g_clear_pointer(&raster->image, cairo_surface_destroy);
}

guint32
fw_colour_to_hex(FwColour colour)
{
  return (guint32)(lround(colour.red * 255) << 16 | lround(colour.green * 255) << 8 |
                   lround(colour.blue * 255));
}
