#include "render/paint.h"

#include "base/text.h"

#include <math.h>

#define FONT_PIXELS 12

const FwBox *
fw_boxes_find(const GArray *boxes, double x, double y)
{
  for (guint i = boxes ? boxes->len : 0; i-- > 0;) {
    const FwBox *box = &g_array_index(boxes, FwBox, i);

    if (x >= box->x && x < box->x + box->width && y >= box->y && y < box->y + box->height)
      return box;
  }
  return NULL;
}

void
fw_pen_init(FwPen *pen, cairo_t *cr, const FwStyle *style)
{
  PangoFontDescription *font = style->font ? pango_font_description_copy(style->font)
                                           : pango_font_description_from_string("Cantarell, Sans");

  *pen = (FwPen){
      .cr = cr,
      .layout = pango_cairo_create_layout(cr),
      .is_dark = style->is_dark,
      .is_high_contrast = style->is_high_contrast,
      .ink = fw_colour_hex(style->is_dark ? 0xffffff : 0x241f31),
      .faint_ink = fw_colour_hex(style->is_dark ? 0xb0afb4 : 0x5e5c64),
      .paper = fw_colour_hex(style->is_dark ? 0x1e1e1e : 0xffffff),
      .accent = fw_colour_hex(style->is_dark ? 0x78aeed : 0x1c71d8),
      .line_height = 18,
      .boxes = g_array_new(FALSE, FALSE, sizeof(FwBox)),
  };
  if (style->is_high_contrast)
    pen->faint_ink = pen->ink;
  pango_font_description_set_absolute_size(font, FONT_PIXELS * PANGO_SCALE);
  pango_layout_set_font_description(pen->layout, font);
  pango_layout_set_ellipsize(pen->layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_auto_dir(pen->layout, FALSE);
  pango_font_description_free(font);
}

void
fw_pen_clear(FwPen *pen)
{
  g_clear_object(&pen->layout);
  g_clear_pointer(&pen->boxes, g_array_unref);
}

FwColour
fw_colour_hex(guint32 rgb)
{
  return (FwColour){(rgb >> 16) / 255.0, ((rgb >> 8) & 0xff) / 255.0, (rgb & 0xff) / 255.0};
}

FwColour
fw_colour_mix(FwColour from, FwColour to, double part)
{
  return (FwColour){from.red + (to.red - from.red) * part,
                    from.green + (to.green - from.green) * part,
                    from.blue + (to.blue - from.blue) * part};
}

FwColour
fw_colour_series(guint index)
{
  /* Okabe and Ito's palette. */
  static const guint32 colours[] = {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7,
                                    0x56b4e9, 0xd55e00, 0xf0e442};

  return fw_colour_hex(colours[index % G_N_ELEMENTS(colours)]);
}

void
fw_pen_colour(FwPen *pen, FwColour colour)
{
  cairo_set_source_rgb(pen->cr, colour.red, colour.green, colour.blue);
}

void
fw_pen_fill(FwPen *pen, FwColour colour, double x, double y, double width, double height)
{
  fw_pen_colour(pen, colour);
  cairo_rectangle(pen->cr, x, y, width, height);
  cairo_fill(pen->cr);
}

void
fw_pen_box(FwPen *pen, double x, double y, double width, double height, guint32 item)
{
  g_array_append_vals(pen->boxes, &(FwBox){(float)x, (float)y, (float)width, (float)height, item},
                      1);
}

double
fw_pen_text(FwPen *pen, FwColour colour, const char *text, double x, double middle, double width,
            double align)
{
  /* No glyph is narrower than this, so the rest of a long name need not be laid out. */
  g_autofree char *start =
      g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), (glong)(width / 3) + 2));
  g_autofree char *printable = fw_printable(start);
  int text_width, text_height;

  pango_layout_set_width(pen->layout, (int)(MAX(width, 1) * PANGO_SCALE));
  pango_layout_set_text(pen->layout, printable, -1);
  pango_layout_get_pixel_size(pen->layout, &text_width, &text_height);
  fw_pen_colour(pen, colour);
  cairo_move_to(pen->cr, round(x + (width - text_width) * align),
                round(middle - text_height / 2.0));
  pango_cairo_show_layout(pen->cr, pen->layout);
  cairo_new_path(pen->cr);
  return text_width;
}

double
fw_pen_legend(FwPen *pen, FwColour colour, const char *text, double x, double middle)
{
  fw_pen_fill(pen, colour, round(x), round(middle - 5), 10, 10);
  return x + 15 + fw_pen_text(pen, pen->faint_ink, text, x + 15, middle, 220, 0) + 14;
}

void
fw_pen_time_axis(FwPen *pen, double from_ns, double to_ns, double x, double y, double width)
{
  double span = MAX(to_ns - from_ns, 1), least = MAX(span * 90 / MAX(width, 1), 1);
  double decade = pow(10, floor(log10(least)));
  double step = decade * (least <= decade       ? 1
                          : least <= 2 * decade ? 2
                          : least <= 5 * decade ? 5
                                                : 10);
  int digits = MAX(0, 9 - (int)floor(log10(step) + 1e-9));

  for (gint64 tick = (gint64)ceil(from_ns / step); (double)tick * step <= to_ns; tick++) {
    double at = round(x + ((double)tick * step - from_ns) / span * (width - 1));
    g_autofree char *label = g_strdup_printf("%.*f s", digits, (double)tick * step / 1e9);

    fw_pen_fill(pen, pen->faint_ink, at, y, 1, 4);
    if (x + width - at > 7.0 * (double)strlen(label))
      fw_pen_text(pen, pen->faint_ink, label, at + 3, y + 10, 110, 0);
  }
}
