#include "analysis/calls/changes.h"
#include "analysis/memory/memory.h"
#include "analysis/summary/summary.h"
#include "export/formats.h"

#include <cairo-svg.h>

#define USUAL_WIDTH 1400
#define MARGIN 16
#define LINE 20

/* What a reader who has only the picture needs to know. */
static GPtrArray *
captions_of(const FwSelection *selection, const FwExport *export)
{
  const char *target = fw_profile_meta(selection->profile, FW_META_TARGET);
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

  if (target)
    g_ptr_array_add(lines, g_strdup(target));
  g_ptr_array_add(lines, strcmp(export->view, "heatmap") == 0 ? fw_memory_describe(selection)
                                                              : fw_selection_describe(selection));
  if (*selection->filter)
    g_ptr_array_add(lines, g_strdup_printf(_("Filter: %s"), selection->filter));
  if (selection->baseline && strcmp(export->view, "flame") == 0)
    g_ptr_array_add(lines, fw_baseline_describe(selection));
  g_ptr_array_extend_and_steal(lines, fw_selection_warnings(selection));
  if (selection->n_samples == 0)
    g_ptr_array_add(lines, fw_selection_why_empty(selection));
  return lines;
}

static cairo_status_t
collect(gpointer text, const guchar *bytes, guint length)
{
  g_string_append_len(text, (const char *)bytes, length);
  return CAIRO_STATUS_SUCCESS;
}

/* cairo writes no tooltips, so clear rectangles that have them go over its drawing. */
static void
add_tooltips(GString *svg, FwPicture *picture, const GArray *boxes, double top)
{
  g_string_truncate(svg, g_strrstr(svg->str, "</svg>") - svg->str);
  g_string_append_printf(svg,
                         "<style>.tip rect:hover { stroke: #3584e4; stroke-width: 2; }</style>\n<g "
                         "class=\"tip\" fill-opacity=\"0\" transform=\"translate(%d %d)\">\n",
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

void
fw_write_picture(FwPicture *picture, const FwSelection *selection, const FwExport *export,
                 FILE *out)
{
  g_autoptr(GPtrArray) captions = captions_of(selection, export);
  g_autoptr(GString) bytes = g_string_new(NULL);
  double width = export->width ? export->width : USUAL_WIDTH, inner = width - 2 * MARGIN;
  double top = MARGIN + captions->len * LINE + 8, height = picture->height(picture, inner);
  gboolean is_svg = export->format == FW_FORMAT_SVG;
  cairo_surface_t *surface =
      is_svg ? cairo_svg_surface_create_for_stream(collect, bytes, width, top + height + MARGIN)
             : cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)width,
                                          (int)(top + height + MARGIN));
  cairo_t *cr = cairo_create(surface);
  g_auto(FwPen) pen = {0};

  if (is_svg)
    cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
  fw_pen_init(&pen, cr, &(FwStyle){export->is_dark});
  fw_pen_fill(&pen, pen.paper, 0, 0, width, top + height + MARGIN);
  for (guint i = 0; i < captions->len; i++)
    fw_pen_text(&pen, i ? pen.faint_ink : pen.ink, captions->pdata[i], MARGIN,
                MARGIN + (i + 0.5) * LINE, inner, 0);
  cairo_translate(cr, MARGIN, top);
  picture->paint(picture, &pen, inner, height);
  cairo_destroy(cr);
  if (!is_svg)
    cairo_surface_write_to_png_stream(surface, collect, bytes);
  cairo_surface_finish(surface);
  cairo_surface_destroy(surface);
  if (is_svg)
    add_tooltips(bytes, picture, pen.boxes, top);
  fwrite(bytes->str, 1, bytes->len, out);
}
