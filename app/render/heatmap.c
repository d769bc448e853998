#include "render/heatmap.h"

#include "base/text.h"

#include <math.h>

#define AXIS 22
#define LEGEND 30
#define RAMP_WIDTH 160
#define PICTURE_HEIGHT 640

FwColour
fw_tier_colour(FwTier tier)
{
  /* Okabe and Ito's colours, cool for near and warm for far. */
  static const guint32 colours[] = {0x56b4e9, 0x0072b2, 0x009e73, 0xf0e442,
                                    0xd55e00, 0xcc79a7, 0xe69f00, 0x9a9996};

  return fw_colour_hex(colours[tier]);
}

/* Its lightness only ever moves away from the paper's, so it needs no sense of hue. */
static FwColour
ramp(const FwPen *pen, double part)
{
  static const guint32 stops[2][5] = {{0xfdd58e, 0xf98e52, 0xd0416f, 0x782281, 0x1d1147},
                                      {0x552a80, 0xa3307e, 0xe95462, 0xfea06e, 0xfcf4b6}};
  double at = CLAMP(part, 0, 1) * 4;
  int stop = MIN((int)at, 3);

  return fw_colour_mix(fw_colour_hex(stops[pen->is_dark][stop]),
                       fw_colour_hex(stops[pen->is_dark][stop + 1]), at - stop);
}

static FwColour
class_colour(const FwHeatmap *heatmap, guint class)
{
  if (heatmap->options.colour == FW_COLOUR_LEVEL)
    return fw_tier_colour(class);
  return class == (heatmap->options.colour == FW_COLOUR_ACCESS ? FW_OTHER_ACCESS
                                                               : FW_HEAT_CLASSES - 1)
             ? fw_tier_colour(FW_TIER_UNKNOWN)
             : fw_colour_series(class);
}

cairo_rectangle_t
fw_heatmap_area(double width, double height)
{
  double left = round(CLAMP(width * 0.2, 120, 260));

  return (cairo_rectangle_t){left, AXIS, MAX(width - left, 1),
                             MAX(round(height) - AXIS - LEGEND, 1)};
}

FwBox
fw_heatmap_box(const FwHeatmap *heatmap, const cairo_rectangle_t *area, guint32 cell)
{
  const FwHeatLine *row = &g_array_index(heatmap->rows, FwHeatLine, cell / heatmap->columns->len);
  const FwHeatLine *column =
      &g_array_index(heatmap->columns, FwHeatLine, cell % heatmap->columns->len);
  double x = MIN(round(column->start * area->width), area->width - 1),
         y = MIN(round(row->start * area->height), area->height - 1);

  return (FwBox){(float)(area->x + x), (float)(area->y + y),
                 (float)MAX(round(column->end * area->width) - x, 1),
                 (float)MAX(round(row->end * area->height) - y, 1), cell};
}

static guint
line_at(const GArray *lines, double part)
{
  guint index = 0;

  while (index + 1 < lines->len && g_array_index(lines, FwHeatLine, index).end <= part)
    index++;
  return index;
}

guint32
fw_heatmap_cell_at(const FwHeatmap *heatmap, const cairo_rectangle_t *area, double x, double y)
{
  return line_at(heatmap->rows, (y - area->y) / area->height) * heatmap->columns->len +
         line_at(heatmap->columns, (x - area->x) / area->width);
}

/* What the ramp shows for a cell, or 0 if it has none. */
static double
value_of(const FwHeatmap *heatmap, guint32 cell)
{
  if (heatmap->options.colour != FW_COLOUR_LATENCY)
    return heatmap->cells[cell].samples;
  return heatmap->latencies && heatmap->latencies[cell].count
             ? (double)heatmap->latencies[cell].sum / (double)heatmap->latencies[cell].count
             : 0;
}

typedef struct {
  double least, greatest, most_unplaced;
} Scale;

/* These have a scale of their own, or they would leave the addresses only the ramp's faint end. */
static gboolean
is_unplaced(const FwHeatmap *heatmap, guint32 cell)
{
  const FwBand *band = g_array_index(heatmap->rows, FwHeatLine, cell / heatmap->columns->len).band;

  return band && !band->has_address && heatmap->options.colour == FW_COLOUR_SAMPLES;
}

static Scale
measure(const FwHeatmap *heatmap)
{
  Scale scale = {G_MAXDOUBLE, 0};

  for (guint32 cell = 0; cell < heatmap->rows->len * heatmap->columns->len; cell++) {
    double value = value_of(heatmap, cell);

    if (value > 0 && is_unplaced(heatmap, cell))
      scale.most_unplaced = MAX(scale.most_unplaced, value);
    else if (value > 0)
      scale = (Scale){MIN(scale.least, value), MAX(scale.greatest, value), scale.most_unplaced};
  }
  return scale;
}

static FwColour
cell_colour(const FwHeatmap *heatmap, const FwPen *pen, Scale scale, guint32 cell)
{
  double value = value_of(heatmap, cell);
  double part = scale.greatest > scale.least
                    ? log(value / scale.least) / log(scale.greatest / scale.least)
                    : 0.6;
  const guint32 *counts =
      heatmap->by_class ? &heatmap->by_class[(gsize)cell * FW_HEAT_CLASSES] : NULL;
  guint most = 0;

  if (is_unplaced(heatmap, cell))
    return fw_colour_mix(pen->paper, pen->ink, 0.12 + 0.5 * value / scale.most_unplaced);
  if (!counts)
    return value > 0 ? ramp(pen, part) : fw_tier_colour(FW_TIER_UNKNOWN);
  for (guint class = 1; class < FW_HEAT_CLASSES; class ++)
    most = counts[class] > counts[most] ? class : most;
  return class_colour(heatmap, most);
}

/* Into an image, because a fill for each of a hundred thousand cells would take a few frames. */
static void
paint_cells(const FwHeatmap *heatmap, FwPen *pen, const cairo_rectangle_t *area, Scale scale)
{
  cairo_surface_t *image =
      cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)area->width, (int)area->height);
  guint32 *pixels = (guint32 *)cairo_image_surface_get_data(image);
  gsize stride = cairo_image_surface_get_stride(image) / sizeof *pixels;

  for (guint32 cell = 0; pixels && cell < heatmap->rows->len * heatmap->columns->len; cell++) {
    FwBox box;
    FwColour colour;
    guint32 pixel;

    if (!heatmap->cells[cell].samples)
      continue;
    box = fw_heatmap_box(heatmap, area, cell);
    colour = cell_colour(heatmap, pen, scale, cell);
    pixel = 0xff000000 | (guint32)(colour.red * 255) << 16 | (guint32)(colour.green * 255) << 8 |
            (guint32)(colour.blue * 255);
    g_array_append_val(pen->boxes, box);
    for (int y = (int)(box.y - area->y), bottom = MIN(y + (int)box.height, (int)area->height);
         y < bottom; y++)
      for (int x = (int)(box.x - area->x), right = MIN(x + (int)box.width, (int)area->width);
           x < right; x++)
        pixels[y * stride + x] = pixel;
  }
  cairo_surface_mark_dirty(image);
  cairo_set_source_surface(pen->cr, image, area->x, area->y);
  cairo_pattern_set_filter(cairo_get_source(pen->cr), CAIRO_FILTER_NEAREST);
  cairo_paint(pen->cr);
  cairo_surface_destroy(image);
}

static void
paint_counts(const FwHeatmap *heatmap, FwPen *pen, const cairo_rectangle_t *area, Scale scale)
{
  for (guint32 cell = 0; cell < heatmap->rows->len * heatmap->columns->len; cell++) {
    FwBox box = fw_heatmap_box(heatmap, area, cell);
    g_autofree char *text = fw_format_count(heatmap->cells[cell].samples);
    FwColour colour = cell_colour(heatmap, pen, scale, cell);

    if (heatmap->cells[cell].samples)
      fw_pen_text(pen,
                  fw_colour_hex(colour.red * 0.3 + colour.green * 0.6 + colour.blue * 0.1 > 0.5
                                    ? 0x241f31
                                    : 0xffffff),
                  text, box.x, box.y + box.height / 2, box.width, 0.5);
    if (cell < heatmap->columns->len) {
      fw_pen_text(pen, pen->faint_ink, g_array_index(heatmap->columns, FwHeatLine, cell).title,
                  box.x + 2, AXIS / 2.0, box.width - 4, 0.5);
      fw_pen_fill(pen, pen->paper, box.x, area->y, 1, area->height);
    }
  }
}

static void
label_band(FwPen *pen, const FwHeatLine *first, const FwHeatLine *last, double top, double height,
           double width)
{
  const FwBand *band = first->band;
  g_autofree char *size =
      g_format_size_full(last->last - first->first + 1, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *detail = g_strdup_printf("0x%" G_GINT64_MODIFIER "x · %s", first->first, size);
  g_autofree char *name = band->pid < 0 ? NULL
                                        : g_strdup_printf("%" G_GINT64_FORMAT ": %s", band->pid,
                                                          band->object ?: FW_UNKNOWN);
  gboolean has_detail = band->has_address && height >= 32;

  if (height < 12 || band != last->last_band)
    return;
  fw_pen_text(pen, band->has_address ? pen->ink : pen->faint_ink, name ? name : !band->has_address ? _("No address") : band->object ?: FW_UNKNOWN, 0, top + height / 2 - (has_detail ? 8 : 0), width, 0);
  if (has_detail)
    fw_pen_text(pen, pen->faint_ink, detail, 0, top + height / 2 + 8, width, 0);
}

static void
paint_rows(const FwHeatmap *heatmap, FwPen *pen, const cairo_rectangle_t *area)
{
  const FwHeatLine *rows = (FwHeatLine *)heatmap->rows->data, *end = rows + heatmap->rows->len;
  double last_rule = -G_MAXDOUBLE, last_label = -G_MAXDOUBLE;

  for (const FwHeatLine *first = rows, *last; first < end; first = last + 1) {
    double top = area->y + round(first->start * area->height), height;

    for (last = first; first->band && last + 1 < end && last[1].band == first->band;)
      last++;
    height = (last->end - first->start) * area->height;
    if (first > rows && first->band && first->band->pid != first[-1].last_band->pid)
      fw_pen_fill(pen, pen->faint_ink, 0, last_rule = top, area->x + area->width, 1);
    else if (first > rows && top - last_rule >= 6)
      fw_pen_fill(pen, first->band ? fw_colour_mix(pen->paper, pen->ink, 0.2) : pen->paper, 0,
                  last_rule = top, area->x + area->width, 1);
    if (first->band)
      label_band(pen, first, last, top, height, area->x - 8);
    else if (top - last_label >= 13)
      fw_pen_text(pen, pen->ink, first->title, 0, (last_label = top) + height / 2, area->x - 8, 0);
  }
}

static void
paint_legend(const FwHeatmap *heatmap, FwPen *pen, Scale scale, double x, double middle)
{
  gboolean by_latency = heatmap->options.colour == FW_COLOUR_LATENCY;
  g_autofree char *least = fw_format_count(llround(MIN(scale.least, scale.greatest)));
  g_autofree char *greatest = fw_format_count(llround(scale.greatest));

  for (guint i = 0; i < heatmap->classes->len; i++)
    if (heatmap->classes->pdata[i])
      x = fw_pen_legend(pen, class_colour(heatmap, i), heatmap->classes->pdata[i], x, middle);
  if (heatmap->by_class) {
    fw_pen_text(pen, pen->faint_ink, _("(each cell’s commonest)"), x, middle, 300, 0);
    return;
  }
  if (scale.greatest > 0) {
    x = round(x + fw_pen_text(pen, pen->faint_ink, least, x, middle, 100, 0) + 6);
    for (int i = 0; i < RAMP_WIDTH; i += 4)
      fw_pen_fill(pen, ramp(pen, scale.greatest > scale.least ? (double)i / RAMP_WIDTH : 0.6),
                  x + i, round(middle - 5), 4, 10);
    x += RAMP_WIDTH + 6;
    x += fw_pen_text(pen, pen->faint_ink, greatest, x, middle, 100, 0) + 6;
    x += fw_pen_text(pen, pen->faint_ink,
                     by_latency ? _("cycles of mean latency, logarithmic")
                                : _("samples in a cell, logarithmic"),
                     x, middle, 300, 0) +
         16;
  }
  if (by_latency)
    fw_pen_legend(pen, fw_tier_colour(FW_TIER_UNKNOWN), _("No latency"), x, middle);
}

void
fw_heatmap_paint(const FwHeatmap *heatmap, FwPen *pen, double width, double height)
{
  cairo_rectangle_t area = fw_heatmap_area(width, height);
  Scale scale = measure(heatmap);

  fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, 0.04), area.x, area.y, area.width,
              area.height);
  paint_cells(heatmap, pen, &area, scale);
  paint_rows(heatmap, pen, &area);
  if (heatmap->has_time)
    fw_pen_time_axis(pen, heatmap->from_ns, heatmap->to_ns, area.x, 2, area.width);
  else
    paint_counts(heatmap, pen, &area, scale);
  paint_legend(heatmap, pen, scale, area.x, height - LEGEND / 2.0 + 2);
}

typedef struct {
  FwPicture picture;
  FwBands *bands;
  FwHeatOptions options;
  FwHeatmap *heatmap; /* once its width is known */
} Picture;

static double
picture_height(FwPicture *base, double width)
{
  Picture *picture = (Picture *)base;
  cairo_rectangle_t area = fw_heatmap_area(width, PICTURE_HEIGHT);

  picture->heatmap = fw_heatmap_new(picture->bands, picture->options, area.width, area.height);
  return picture->options.kind == FW_HEAT_ADDRESSES
             ? PICTURE_HEIGHT
             : MIN(PICTURE_HEIGHT, AXIS + LEGEND + 48.0 * MAX(picture->heatmap->rows->len, 1));
}

static void
paint_picture(FwPicture *picture, FwPen *pen, double width, double height)
{
  fw_heatmap_paint(((Picture *)picture)->heatmap, pen, width, height);
}

static char *
explain_picture(FwPicture *picture, guint32 cell)
{
  return fw_heatmap_explain(((Picture *)picture)->heatmap, cell);
}

static void
free_picture(FwPicture *picture)
{
  g_clear_pointer(&((Picture *)picture)->heatmap, fw_heatmap_free);
  fw_bands_unref(((Picture *)picture)->bands);
  g_free(picture);
}

FwPicture *
fw_heatmap_picture(FwSelection *selection, FwHeatOptions options)
{
  return g_memdup2(&(Picture){{picture_height, paint_picture, explain_picture, free_picture},
                              fw_bands_new(selection),
                              options},
                   sizeof(Picture));
}
