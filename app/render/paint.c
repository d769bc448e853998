#include "render/paint.h"

#include "base/text.h"

#include <math.h>

/* These are in pixels. */
#define FONT_PIXELS 12
#define LINE_HEIGHT 18
#define MIN_GLYPH_WIDTH 3
#define MAX_LEGEND_TEXT_WIDTH 220
#define LEGEND_SPACING 14
#define ARROW_RADIUS 4

typedef struct {
  guint32 ink, faint_ink, paper, accent;
} Palette;

static const Palette light_palette = {
    .ink = 0x241f31,
    .faint_ink = 0x5e5c64,
    .paper = 0xffffff,
    .accent = 0x1c71d8,
};

static const Palette dark_palette = {
    .ink = 0xffffff,
    .faint_ink = 0xb0afb4,
    .paper = 0x1e1e1e,
    .accent = 0x78aeed,
};

const FwBox *
fw_boxes_find(const GArray *boxes, double x, double y)
{
  if (!boxes)
    return NULL;
  for (guint i = boxes->len; i > 0; i--) {
    const FwBox *box = &g_array_index(boxes, FwBox, i - 1);

    if (x >= box->x && x < box->x + box->width && y >= box->y && y < box->y + box->height)
      return box;
  }
  return NULL;
}

static PangoLayout *
new_layout(cairo_t *cr, const FwStyle *style)
{
  PangoLayout *layout = pango_cairo_create_layout(cr);
  PangoFontDescription *font;

  if (style->font)
    font = pango_font_description_copy(style->font);
  else
    font = pango_font_description_from_string("Cantarell, Sans");
  pango_font_description_set_absolute_size(font, FONT_PIXELS * PANGO_SCALE);
  pango_layout_set_font_description(layout, font);
  pango_font_description_free(font);
  pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
  /* A name in a right-to-left script must not move to the other end of its box. */
  pango_layout_set_auto_dir(layout, FALSE);
  return layout;
}

void
fw_pen_init(FwPen *pen, cairo_t *cr, const FwStyle *style)
{
  const Palette *palette = style->is_dark ? &dark_palette : &light_palette;

  *pen = (FwPen){
      .cr = cr,
      .layout = new_layout(cr, style),
      .is_dark = style->is_dark,
      .is_high_contrast = style->is_high_contrast,
      .ink = fw_colour_hex(palette->ink),
      .faint_ink = fw_colour_hex(style->is_high_contrast ? palette->ink : palette->faint_ink),
      .paper = fw_colour_hex(palette->paper),
      .accent = fw_colour_hex(palette->accent),
      .line_height = LINE_HEIGHT,
      .boxes = g_array_new(FALSE, FALSE, sizeof(FwBox)),
  };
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
  return (FwColour){
      .red = (rgb >> 16) / 255.0,
      .green = ((rgb >> 8) & 0xff) / 255.0,
      .blue = (rgb & 0xff) / 255.0,
  };
}

FwColour
fw_colour_mix(FwColour from, FwColour to, double part)
{
  return (FwColour){
      .red = from.red + (to.red - from.red) * part,
      .green = from.green + (to.green - from.green) * part,
      .blue = from.blue + (to.blue - from.blue) * part,
  };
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
  FwBox box = {
      .x = (float)x,
      .y = (float)y,
      .width = (float)width,
      .height = (float)height,
      .item = item,
  };

  g_array_append_val(pen->boxes, box);
}

double
fw_pen_text(FwPen *pen, FwColour colour, const char *text, double x, double middle, double width,
            double align)
{
  /* The end of a long name cannot fit, so it need not be laid out. Two characters more than could
   * fit make sure that Pango still adds its ellipsis. */
  glong max_chars = (glong)(width / MIN_GLYPH_WIDTH) + 2;
  glong n_chars = g_utf8_strlen(text, -1);
  g_autofree char *start = g_utf8_substring(text, 0, MIN(n_chars, max_chars));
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
fw_pen_measure(const FwPen *pen, const char *text)
{
  g_autofree char *printable = fw_printable(text);
  int width;

  pango_layout_set_width(pen->layout, -1);
  pango_layout_set_text(pen->layout, printable, -1);
  pango_layout_get_pixel_size(pen->layout, &width, NULL);
  return width;
}

double
fw_pen_whole_text(FwPen *pen, FwColour colour, const char *text, double x, double middle,
                  double width)
{
  double needed = fw_pen_measure(pen, text);
  double scale = MAX(width, 1) / needed;

  if (scale >= 1)
    return fw_pen_text(pen, colour, text, x, middle, needed, 0);
  cairo_save(pen->cr);
  cairo_translate(pen->cr, x, middle);
  cairo_scale(pen->cr, scale, scale);
  fw_pen_text(pen, colour, text, 0, 0, needed, 0);
  cairo_restore(pen->cr);
  return width;
}

double
fw_pen_swatch(FwPen *pen, FwColour colour, double x, double middle)
{
  fw_pen_fill(pen, colour, round(x), round(middle - FW_SWATCH_SIZE / 2.0), FW_SWATCH_SIZE,
              FW_SWATCH_SIZE);
  return x + FW_LEGEND_INDENT;
}

double
fw_pen_legend(FwPen *pen, FwColour colour, const char *text, double x, double middle)
{
  double text_x = fw_pen_swatch(pen, colour, x, middle);
  double text_width =
      fw_pen_text(pen, pen->faint_ink, text, text_x, middle, MAX_LEGEND_TEXT_WIDTH, 0);

  return text_x + text_width + LEGEND_SPACING;
}

void
fw_pen_fold_arrow(FwPen *pen, gboolean is_folded, double x, double y)
{
  cairo_save(pen->cr);
  cairo_translate(pen->cr, x, y);
  if (is_folded)
    cairo_rotate(pen->cr, -G_PI_2);
  fw_pen_colour(pen, pen->faint_ink);
  cairo_move_to(pen->cr, -ARROW_RADIUS, -ARROW_RADIUS / 2.0);
  cairo_line_to(pen->cr, ARROW_RADIUS, -ARROW_RADIUS / 2.0);
  cairo_line_to(pen->cr, 0, ARROW_RADIUS);
  cairo_fill(pen->cr);
  cairo_restore(pen->cr);
}
