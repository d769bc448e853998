#include "render/heatmap.h"

#include "analysis/memory/heatmap-text.h"
#include "analysis/memory/memory.h"
#include "base/text.h"
#include "render/heatmap-legend.h"
#include "render/time-scale.h"

#include <math.h>

/* Sizes, in pixels. */
#define LABEL_GAP 8
#define AXIS_HEIGHT 22
#define LEGEND_HEIGHT 34
#define PICTURE_HEIGHT 640
#define PICTURE_ROW_HEIGHT 48.0

/* The least heights at which rows get a rule, a label, and a second line in their label. */
#define RULE_SPACING 6
#define LABEL_SPACING 13
#define ONE_LINE_HEIGHT 12
#define TWO_LINES_HEIGHT 32

/* A band has a scale of addresses from this height on, with at least this much between ticks. */
#define SCALE_HEIGHT 96
#define TICK_SPACING 28
#define TICK_LENGTH 4

#define MIN_BAR 2
#define BAR_MARGIN 3

/* How much ink is mixed into the paper. */
#define BACKGROUND_SHADE 0.04
#define RULE_SHADE 0.2

/* How much paper is mixed into a bar that has a number on it. */
#define BAR_FADING 0.3
#define DARK_BAR_FADING 0.5

#define DARK_TEXT 0x241f31
#define LIGHT_TEXT 0xffffff

typedef struct {
  const FwHeatmap *heatmap;
  FwPen *pen;
  cairo_rectangle_t area; /* of the cells */
  FwHeatScale scale;
} Painter;

cairo_rectangle_t
fw_heatmap_area(double width, double height)
{
  double left = fw_time_left(width);

  return (cairo_rectangle_t){
      .x = left,
      .y = AXIS_HEIGHT,
      .width = MAX(width - left, 1),
      .height = MAX(round(height) - AXIS_HEIGHT - LEGEND_HEIGHT, 1),
  };
}

/* A cell covers whole pixels, and at least one. */
FwBox
fw_heatmap_box(const FwHeatmap *heatmap, const cairo_rectangle_t *area, guint32 cell)
{
  const FwHeatBin *row = fw_heatmap_row_of(heatmap, cell);
  const FwHeatBin *column = fw_heatmap_column_of(heatmap, cell);
  double left = MIN(round(column->start * area->width), area->width - 1);
  double top = MIN(round(row->start * area->height), area->height - 1);
  double right = round(column->end * area->width);
  double bottom = round(row->end * area->height);

  return (FwBox){
      .x = (float)(area->x + left),
      .y = (float)(area->y + top),
      .width = (float)MAX(right - left, 1),
      .height = (float)MAX(bottom - top, 1),
      .item = cell,
  };
}

static guint
bin_at(const GArray *bins, double part)
{
  guint index = 0;

  while (index + 1 < bins->len && g_array_index(bins, FwHeatBin, index).end <= part)
    index++;
  return index;
}

guint32
fw_heatmap_cell_at(const FwHeatmap *heatmap, const cairo_rectangle_t *area, double x, double y)
{
  guint row = bin_at(heatmap->rows, (y - area->y) / area->height);
  guint column = bin_at(heatmap->columns, (x - area->x) / area->width);

  return row * heatmap->columns->len + column;
}

static FwColour
cell_colour(const Painter *painter, guint32 cell)
{
  return fw_heat_cell_colour(painter->heatmap, &painter->scale, painter->pen, cell);
}

/* An opaque pixel in cairo's ARGB32 format. */
static guint32
pixel_of(FwColour colour)
{
  guint32 red = (guint32)(colour.red * 255);
  guint32 green = (guint32)(colour.green * 255);
  guint32 blue = (guint32)(colour.blue * 255);

  return 0xff000000 | red << 16 | green << 8 | blue;
}

/* @pixels cover @area, and a row of them is @stride long. */
static void
fill_box(guint32 *pixels, gsize stride, const cairo_rectangle_t *area, FwBox box, guint32 pixel)
{
  int left = (int)(box.x - area->x);
  int top = (int)(box.y - area->y);
  int right = MIN(left + (int)box.width, (int)area->width);
  int bottom = MIN(top + (int)box.height, (int)area->height);

  for (int y = top; y < bottom; y++)
    for (int x = left; x < right; x++)
      pixels[y * stride + x] = pixel;
}

/* This writes the pixels of an image, because a cairo fill for each of a hundred thousand cells
 * would take several frames. */
static void
paint_cells(const Painter *painter)
{
  const FwHeatmap *heatmap = painter->heatmap;
  const cairo_rectangle_t *area = &painter->area;
  cairo_t *cr = painter->pen->cr;
  cairo_surface_t *image =
      cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)area->width, (int)area->height);
  guint32 *pixels = (guint32 *)cairo_image_surface_get_data(image);
  gsize stride = cairo_image_surface_get_stride(image) / sizeof *pixels;

  if (!pixels) {
    cairo_surface_destroy(image);
    return;
  }
  for (guint32 cell = 0; cell < fw_heatmap_n_cells(heatmap); cell++) {
    FwBox box;

    if (heatmap->cells[cell].samples == 0)
      continue;
    box = fw_heatmap_box(heatmap, area, cell);
    fill_box(pixels, stride, area, box, pixel_of(cell_colour(painter, cell)));
    g_array_append_val(painter->pen->boxes, box);
  }
  cairo_surface_mark_dirty(image);
  cairo_set_source_surface(cr, image, area->x, area->y);
  cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_NEAREST);
  cairo_paint(cr);
  cairo_surface_destroy(image);
}

/* The row or the column, whichever stands for a level. */
static guint
level_bin_of(const FwHeatmap *heatmap, guint32 cell)
{
  return heatmap->has_time ? cell / heatmap->columns->len : cell % heatmap->columns->len;
}

/* Over time, a bar rises from the bottom of its cell. Otherwise it grows from the left. */
static void
paint_bar(const Painter *painter, FwBox box, double part)
{
  FwPen *pen = painter->pen;
  FwColour colour = cell_colour(painter, box.item);

  if (painter->heatmap->has_time) {
    double height = MAX(round(part * (box.height - BAR_MARGIN)), MIN_BAR);

    fw_pen_fill(pen, colour, box.x, box.y + box.height - height, box.width, height);
  } else {
    double fading = pen->is_dark ? DARK_BAR_FADING : BAR_FADING;

    fw_pen_fill(pen, fw_colour_mix(colour, pen->paper, fading), box.x, box.y,
                MAX(round(part * box.width), MIN_BAR + 1), box.height);
  }
}

static void
paint_bars(const Painter *painter)
{
  const FwHeatmap *heatmap = painter->heatmap;
  guint64 peaks[FW_N_ACCESS_LEVELS] = {0};

  for (guint32 cell = 0; cell < fw_heatmap_n_cells(heatmap); cell++) {
    guint64 *peak = &peaks[level_bin_of(heatmap, cell)];

    *peak = MAX(*peak, heatmap->cells[cell].cost);
  }
  for (guint32 cell = 0; cell < fw_heatmap_n_cells(heatmap); cell++) {
    guint64 peak = MAX(peaks[level_bin_of(heatmap, cell)], 1);
    FwBox box = fw_heatmap_box(heatmap, &painter->area, cell);

    if (heatmap->cells[cell].samples == 0)
      continue;
    paint_bar(painter, box, (double)heatmap->cells[cell].cost / (double)peak);
    g_array_append_val(painter->pen->boxes, box);
  }
}

static FwColour
text_colour_on(FwColour background)
{
  double luma = 0.3 * background.red + 0.6 * background.green + 0.1 * background.blue;

  return fw_colour_hex(luma > 0.5 ? DARK_TEXT : LIGHT_TEXT);
}

/* Where the columns are levels, they have titles, and the cells are large enough to show their
 * cost. */
static void
paint_level_columns(const Painter *painter)
{
  const FwHeatmap *heatmap = painter->heatmap;
  FwPen *pen = painter->pen;

  for (guint32 cell = 0; cell < fw_heatmap_n_cells(heatmap); cell++) {
    FwBox box = fw_heatmap_box(heatmap, &painter->area, cell);
    gboolean is_in_first_row = cell < heatmap->columns->len;

    if (heatmap->cells[cell].samples > 0) {
      g_autofree char *text =
          fw_memory_format_brief_cost(heatmap->bands->selection, heatmap->cells[cell].cost);
      FwColour ink =
          fw_heatmap_has_bars(heatmap) ? pen->ink : text_colour_on(cell_colour(painter, cell));

      fw_pen_text(pen, ink, text, box.x, box.y + box.height / 2, box.width, 0.5);
    }
    if (is_in_first_row) {
      fw_pen_text(pen, pen->faint_ink, fw_heatmap_column_of(heatmap, cell)->title, box.x + 2,
                  AXIS_HEIGHT / 2.0, box.width - 4, 0.5);
      fw_pen_fill(pen, pen->paper, box.x, painter->area.y, 1, painter->area.height);
    }
  }
}

static double
top_of(const Painter *painter, const FwHeatBin *row)
{
  return painter->area.y + round(row->start * painter->area.height);
}

/* A line across the labels and the cells. */
static void
paint_rule(const Painter *painter, FwColour colour, double y)
{
  fw_pen_fill(painter->pen, colour, 0, y, painter->area.x + painter->area.width, 1);
}

static void
paint_label(const Painter *painter, FwColour colour, const char *text, double middle)
{
  fw_pen_text(painter->pen, colour, text, 0, middle, painter->area.x - LABEL_GAP, 0);
}

static char *
name_band(const FwBand *band)
{
  const char *object = band->object ? band->object : FW_UNKNOWN;

  if (!band->has_address)
    return g_strdup(_("No address"));
  if (band->pid < 0)
    return g_strdup(object);
  return g_strdup_printf("%" G_GINT64_FORMAT ": %s", band->pid, object);
}

/* Marks round addresses beside the rows from @first to @last, which are of one band. The step is a
 * power of two, as the size of a row is, so each tick is at the top of a row. */
static void
paint_address_scale(const Painter *painter, const FwHeatBin *first, const FwHeatBin *last)
{
  FwPen *pen = painter->pen;
  double top = top_of(painter, first);
  double height = (last->end - first->start) * painter->area.height;
  double least_step = ((double)(last->last - first->first) + 1) * TICK_SPACING / height;
  guint64 step = FW_LINE_BYTES;

  while ((double)step < least_step)
    step *= 2;
  for (const FwHeatBin *row = first; row <= last; row++) {
    double y = top_of(painter, row);
    gboolean has_room =
        y >= top + TWO_LINES_HEIGHT + ONE_LINE_HEIGHT && y <= top + height - ONE_LINE_HEIGHT / 2.0;
    g_autofree char *address = NULL;

    if (row->first % step != 0 || !has_room)
      continue;
    address = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", row->first);
    fw_pen_fill(pen, pen->faint_ink, painter->area.x - TICK_LENGTH, y, TICK_LENGTH, 1);
    fw_pen_text(pen, pen->faint_ink, address, 0, y, painter->area.x - LABEL_GAP, 1);
  }
}

static void
paint_two_labels(const Painter *painter, const char *name, const char *detail, double middle)
{
  paint_label(painter, painter->pen->ink, name, middle - TWO_LINES_HEIGHT / 4.0);
  paint_label(painter, painter->pen->faint_ink, detail, middle + TWO_LINES_HEIGHT / 4.0);
}

/* Labels the rows from @first to @last, which start with the same band. */
static void
label_band(const Painter *painter, const FwHeatBin *first, const FwHeatBin *last)
{
  const FwPen *pen = painter->pen;
  const FwBand *band = first->band;
  double height = (last->end - first->start) * painter->area.height;
  double middle = top_of(painter, first) + height / 2;
  g_autofree char *name = NULL;

  if (height < ONE_LINE_HEIGHT || band != last->last_band)
    return;
  name = name_band(band);
  if (!band->has_address) {
    paint_label(painter, pen->faint_ink, name, middle);
  } else if (height < TWO_LINES_HEIGHT) {
    paint_label(painter, pen->ink, name, middle);
  } else {
    g_autofree char *size =
        g_format_size_full(last->last - first->first + 1, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *detail = g_strdup_printf("0x%" G_GINT64_MODIFIER "x · %s", first->first, size);
    gboolean has_room = fw_pen_measure(pen, detail) <= painter->area.x - LABEL_GAP;

    if (height >= SCALE_HEIGHT && first != last) {
      middle = top_of(painter, first) + TWO_LINES_HEIGHT / 2.0 + 2;
      paint_address_scale(painter, first, last);
    }
    paint_two_labels(painter, name, has_room ? detail : size, middle);
  }
}

/* A strong rule lies between two processes, and a faint one between two bands if there is room. */
static void
paint_address_rows(const Painter *painter)
{
  const FwPen *pen = painter->pen;
  const GArray *rows = painter->heatmap->rows;
  double last_rule = -G_MAXDOUBLE;
  guint index = 0;

  while (index < rows->len) {
    const FwHeatBin *first = &g_array_index(rows, FwHeatBin, index);
    double top = top_of(painter, first);
    guint last = index;

    if (index > 0) {
      const FwBand *above = g_array_index(rows, FwHeatBin, index - 1).last_band;

      if (above->pid != first->band->pid) {
        paint_rule(painter, pen->faint_ink, top);
        last_rule = top;
      } else if (top - last_rule >= RULE_SPACING) {
        paint_rule(painter, fw_colour_mix(pen->paper, pen->ink, RULE_SHADE), top);
        last_rule = top;
      }
    }
    fw_heatmap_widen_to_bands(painter->heatmap, &index, &last);
    label_band(painter, first, &g_array_index(rows, FwHeatBin, last));
    index = last + 1;
  }
}

/* A tall row of a level also says how much of the visible cost it has. */
static void
label_row(const Painter *painter, guint row, double middle, double height)
{
  const FwHeatmap *heatmap = painter->heatmap;
  const char *title = g_array_index(heatmap->rows, FwHeatBin, row).title;
  g_autofree char *amount = NULL;
  g_autofree char *share = NULL;
  g_autofree char *detail = NULL;
  guint64 cost = 0, total = 0;

  if (heatmap->options.kind != FW_HEAT_LEVELS || height < TWO_LINES_HEIGHT) {
    paint_label(painter, painter->pen->ink, title, middle);
    return;
  }
  for (guint32 cell = 0; cell < fw_heatmap_n_cells(heatmap); cell++) {
    total += heatmap->cells[cell].cost;
    if (level_bin_of(heatmap, cell) == row)
      cost += heatmap->cells[cell].cost;
  }
  amount = fw_memory_format_cost(heatmap->bands->selection, cost);
  share = fw_format_share(cost, total);
  detail = g_strdup_printf("%s · %s", share, amount);
  paint_two_labels(painter, title, detail, middle);
}

/* Where the rows are thin, only some get a rule or a title. */
static void
paint_titled_rows(const Painter *painter)
{
  const GArray *rows = painter->heatmap->rows;
  double last_rule = -G_MAXDOUBLE, last_label = -G_MAXDOUBLE;

  for (guint i = 0; i < rows->len; i++) {
    const FwHeatBin *row = &g_array_index(rows, FwHeatBin, i);
    double top = top_of(painter, row);
    double height = (row->end - row->start) * painter->area.height;

    if (i > 0 && top - last_rule >= RULE_SPACING) {
      paint_rule(painter, painter->pen->paper, top);
      last_rule = top;
    }
    if (top - last_label >= LABEL_SPACING) {
      label_row(painter, i, top + height / 2, height);
      last_label = top;
    }
  }
}

void
fw_heatmap_paint(const FwHeatmap *heatmap, FwPen *pen, double width, double height)
{
  const cairo_rectangle_t area = fw_heatmap_area(width, height);
  const Painter painter = {
      .heatmap = heatmap, .pen = pen, .area = area, .scale = fw_heat_scale_find(heatmap)};
  const FwTimeScale time = fw_time_scale_new(heatmap->from_ns, heatmap->to_ns, width);
  double legend_middle = height - LEGEND_HEIGHT / 2.0 + 2;
  const char *reason = fw_heatmap_why_lacking(heatmap);

  if (heatmap->options.kind == FW_HEAT_LATENCIES && reason) {
    double x = fmax((width - fw_pen_measure(pen, reason)) / 2, 0);

    fw_pen_whole_text(pen, pen->ink, reason, x, area.y + area.height / 2, width - x);
    return;
  }
  fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, BACKGROUND_SHADE), area.x, area.y,
              area.width, area.height);
  if (fw_heatmap_has_bars(heatmap))
    paint_bars(&painter);
  else
    paint_cells(&painter);

  if (heatmap->options.kind == FW_HEAT_ADDRESSES)
    paint_address_rows(&painter);
  else
    paint_titled_rows(&painter);

  if (heatmap->has_time)
    fw_time_scale_paint(&time, pen, 2);
  else
    paint_level_columns(&painter);

  fw_heatmap_paint_legend(heatmap, &painter.scale, pen, area.x, width, legend_middle);
}

typedef struct {
  FwPicture base;
  FwBands *bands;
  FwHeatOptions options;
  FwHeatmap *heatmap; /* NULL until the picture's width is known */
} Picture;

static double
picture_height(FwPicture *base, double width)
{
  Picture *picture = (Picture *)base;
  cairo_rectangle_t area = fw_heatmap_area(width, PICTURE_HEIGHT);
  double rows_height;

  g_clear_pointer(&picture->heatmap, fw_heatmap_free);
  picture->heatmap = fw_heatmap_new(picture->bands, picture->options, area.width, area.height);
  if (picture->options.kind == FW_HEAT_ADDRESSES)
    return PICTURE_HEIGHT;
  rows_height = PICTURE_ROW_HEIGHT * MAX(picture->heatmap->rows->len, 1);
  return MIN(AXIS_HEIGHT + rows_height + LEGEND_HEIGHT, PICTURE_HEIGHT);
}

static void
paint_picture(FwPicture *base, FwPen *pen, double width, double height)
{
  const Picture *picture = (Picture *)base;

  fw_heatmap_paint(picture->heatmap, pen, width, height);
}

static char *
explain_picture(FwPicture *base, guint32 cell)
{
  const Picture *picture = (Picture *)base;

  return fw_heatmap_explain(picture->heatmap, cell);
}

static void
free_picture(FwPicture *base)
{
  Picture *picture = (Picture *)base;

  g_clear_pointer(&picture->heatmap, fw_heatmap_free);
  fw_bands_unref(picture->bands);
  g_free(picture);
}

FwPicture *
fw_heatmap_picture(FwSelection *selection, FwHeatOptions options)
{
  Picture *picture = g_new0(Picture, 1);

  picture->base = (FwPicture){
      .height = picture_height,
      .paint = paint_picture,
      .explain = explain_picture,
      .free = free_picture,
  };
  picture->bands = fw_bands_new(selection);
  picture->options = options;
  return &picture->base;
}
