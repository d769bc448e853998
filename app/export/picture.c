#include "export/picture.h"

#include <cairo-svg.h>

/* In pixels. */
#define DEFAULT_WIDTH 1400
#define MARGIN 16
#define CAPTION_HEIGHT 20
#define GAP_BELOW_CAPTIONS 8

typedef struct {
  double width, height; /* of the whole page */
  double picture_top, picture_width, picture_height;
} Layout;

static Layout
lay_out(FwPicture *picture, guint n_captions, guint width)
{
  Layout layout = {
      .width = width ? width : DEFAULT_WIDTH,
      .picture_top = MARGIN + n_captions * CAPTION_HEIGHT + GAP_BELOW_CAPTIONS,
  };

  layout.picture_width = layout.width - 2 * MARGIN;
  layout.picture_height = picture->height(picture, layout.picture_width);
  layout.height = layout.picture_top + layout.picture_height + MARGIN;
  return layout;
}

/* Returns the boxes that the picture can explain. */
static GArray *
paint_page(cairo_surface_t *surface, FwPicture *picture, const GPtrArray *captions,
           const Layout *layout, gboolean is_dark)
{
  cairo_t *cr = cairo_create(surface);
  g_auto(FwPen) pen = {0};

  fw_pen_init(&pen, cr, &(FwStyle){.is_dark = is_dark});
  fw_pen_fill(&pen, pen.paper, 0, 0, layout->width, layout->height);
  for (guint i = 0; i < captions->len; i++) {
    FwColour colour = i == 0 ? pen.ink : pen.faint_ink;
    double middle = MARGIN + (i + 0.5) * CAPTION_HEIGHT;

    fw_pen_text(&pen, colour, captions->pdata[i], MARGIN, middle, layout->picture_width, 0);
  }
  cairo_translate(cr, MARGIN, layout->picture_top);
  picture->paint(picture, &pen, layout->picture_width, layout->picture_height);
  cairo_destroy(cr);
  return g_array_ref(pen.boxes);
}

static cairo_status_t
append_bytes(gpointer string, const guchar *bytes, guint length)
{
  g_string_append_len(string, (const char *)bytes, length);
  return CAIRO_STATUS_SUCCESS;
}

/* cairo writes no tooltips, so transparent rectangles that have them go over its drawing. */
static void
add_tooltips(GString *svg, FwPicture *picture, const GArray *boxes, double top)
{
  const char *closing_tag = g_strrstr(svg->str, "</svg>");

  g_string_truncate(svg, closing_tag - svg->str);
  g_string_append(svg, "<style>.tip rect:hover { stroke: #3584e4; stroke-width: 2; }</style>\n");
  g_string_append_printf(svg,
                         "<g class=\"tip\" fill-opacity=\"0\" transform=\"translate(%d %d)\">\n",
                         MARGIN, (int)top);
  for (guint i = 0; i < boxes->len; i++) {
    const FwBox *box = &g_array_index(boxes, FwBox, i);
    g_autofree char *text = picture->explain(picture, box->item);
    g_autofree char *element = g_markup_printf_escaped(
        "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"><title>%s</title></rect>\n",
        (int)box->x, (int)box->y, MAX((int)box->width, 1), MAX((int)box->height, 1), text);

    g_string_append(svg, element);
  }
  g_string_append(svg, "</g>\n</svg>\n");
}

static void
make_svg(GString *svg, FwPicture *picture, const GPtrArray *captions, const Layout *layout,
         gboolean is_dark)
{
  cairo_surface_t *surface =
      cairo_svg_surface_create_for_stream(append_bytes, svg, layout->width, layout->height);
  g_autoptr(GArray) boxes = NULL;

  cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
  boxes = paint_page(surface, picture, captions, layout, is_dark);
  /* Only now does cairo write the document. */
  cairo_surface_finish(surface);
  cairo_surface_destroy(surface);
  add_tooltips(svg, picture, boxes, layout->picture_top);
}

static void
make_png(GString *png, FwPicture *picture, const GPtrArray *captions, const Layout *layout,
         gboolean is_dark)
{
  cairo_surface_t *surface =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)layout->width, (int)layout->height);
  GArray *boxes = paint_page(surface, picture, captions, layout, is_dark);

  g_array_unref(boxes);
  cairo_surface_write_to_png_stream(surface, append_bytes, png);
  cairo_surface_destroy(surface);
}

void
fw_write_picture(FwPicture *picture, const GPtrArray *captions, const FwPictureFile *file,
                 FILE *out)
{
  Layout layout = lay_out(picture, captions->len, file->width);
  g_autoptr(GString) bytes = g_string_new(NULL);

  if (file->format == FW_FORMAT_SVG)
    make_svg(bytes, picture, captions, &layout, file->is_dark);
  else
    make_png(bytes, picture, captions, &layout, file->is_dark);
  fwrite(bytes->str, 1, bytes->len, out);
}
