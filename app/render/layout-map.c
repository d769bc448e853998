/* A large struct has more cache lines than a map has room for. So the map has only the lines on
 * which a tile begins or ends, and then prefers those with hot fields. A gap marks lines that are
 * left out. */
#include "render/layout-map.h"

#include "analysis/memory/layout-text.h"
#include "base/text.h"

#include <math.h>

#define MAX_LINES 12
#define LINE_BITS (8 * FW_LINE_BYTES)
#define BYTES_PER_TICK 8

/* In pixels. */
#define LABEL_WIDTH 64
#define RULER_HEIGHT 18
#define TICK_LENGTH 4
#define TICK_LABEL_WIDTH 30
#define LINE_HEIGHT 32
#define LINE_SPACING 4
#define SKIP_HEIGHT 12
#define LEGEND_HEIGHT 24
#define TEXT_MARGIN 4
#define LEAST_TEXT_WIDTH 26
#define HATCH_SPACING 6

static void
add_line_once(GArray *lines, guint64 line)
{
  for (guint i = 0; i < lines->len; i++)
    if (g_array_index(lines, guint64, i) == line)
      return;
  if (lines->len < MAX_LINES)
    g_array_append_val(lines, line);
}

static int
compare_lines(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(*(const guint64 *)a, *(const guint64 *)b);
}

/* The numbers of the lines to show, as guint64, in their order. */
static GArray *
choose_lines(const FwLayout *layout)
{
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(guint64));
  guint64 last_line = fw_layout_last_line(layout, fw_layout_row(layout, 0));

  for (guint64 line = 0; last_line < MAX_LINES && line <= last_line; line++)
    add_line_once(lines, line);
  for (int heat = FW_FIELD_IS_HOT; heat >= FW_FIELD_IS_UNSAMPLED; heat--) {
    for (guint i = 0; i < layout->rows->len && lines->len < MAX_LINES; i++) {
      const FwLayoutRow *row = fw_layout_row(layout, i);

      if (row->is_tile && row->heat == (FwFieldHeat)heat) {
        add_line_once(lines, fw_layout_first_line(layout, row));
        add_line_once(lines, fw_layout_last_line(layout, row));
      }
    }
  }
  g_array_sort(lines, compare_lines);
  return lines;
}

/* The room above the line at @index of @lines, which shows that others are left out. */
static double
skip_before(const GArray *lines, guint index)
{
  guint64 expected = index > 0 ? g_array_index(lines, guint64, index - 1) + 1 : 0;

  return g_array_index(lines, guint64, index) == expected ? 0 : SKIP_HEIGHT;
}

double
fw_layout_map_height(const FwLayout *layout)
{
  g_autoptr(GArray) lines = choose_lines(layout);
  double height = RULER_HEIGHT + LEGEND_HEIGHT;

  for (guint i = 0; i < lines->len; i++)
    height += skip_before(lines, i) + LINE_HEIGHT + LINE_SPACING;
  return height;
}

static FwColour
heat_colour(const FwPen *pen, FwFieldHeat heat)
{
  switch (heat) {
  case FW_FIELD_IS_HOT:
    return fw_colour_hex(pen->is_dark ? 0xc64600 : 0xffa348);
  case FW_FIELD_IS_COLD:
    return fw_colour_hex(pen->is_dark ? 0x27486e : 0xbfdaf6);
  default:
    return fw_colour_mix(pen->paper, pen->ink, pen->is_dark ? 0.14 : 0.09);
  }
}

static void
hatch(FwPen *pen, const cairo_rectangle_t *box)
{
  cairo_t *cr = pen->cr;
  int n_strokes = (int)((box->width + box->height) / HATCH_SPACING) + 1;

  cairo_save(cr);
  cairo_rectangle(cr, box->x, box->y, box->width, box->height);
  cairo_clip(cr);
  fw_pen_colour(pen, fw_colour_mix(pen->paper, pen->ink, 0.35));
  cairo_set_line_width(cr, 1);
  for (int i = 0; i < n_strokes; i++) {
    cairo_move_to(cr, box->x + i * HATCH_SPACING, box->y);
    cairo_rel_line_to(cr, -box->height, box->height);
  }
  cairo_stroke(cr);
  cairo_restore(cr);
}

void
fw_layout_paint_swatch(FwPen *pen, const FwLayoutRow *row, const cairo_rectangle_t *box)
{
  if (fw_layout_row_is_gap(row))
    hatch(pen, box);
  else
    fw_pen_fill(pen, heat_colour(pen, row->heat), box->x, box->y, box->width, box->height);
}

/* One cache line of the map. */
typedef struct {
  guint64 number;
  cairo_rectangle_t area;
} Line;

/* Where the bits from @first to @end of the whole are on @line. It has no width if none are. */
static cairo_rectangle_t
place_bits(const FwLayout *layout, const Line *line, guint64 first, guint64 end)
{
  double line_start = (double)(line->number * LINE_BITS) - 8.0 * layout->start;
  double from = CLAMP((double)first - line_start, 0, LINE_BITS);
  double to = CLAMP((double)end - line_start, 0, LINE_BITS);
  cairo_rectangle_t box = line->area;

  box.x = round(line->area.x + from / LINE_BITS * line->area.width);
  box.width = round(line->area.x + to / LINE_BITS * line->area.width) - box.x;
  return box;
}

static void
paint_part(const FwLayout *layout, FwPen *pen, guint index, cairo_rectangle_t box, const char *name)
{
  const FwLayoutRow *row = fw_layout_row(layout, index);
  FwColour ink = row->heat == FW_FIELD_IS_UNSAMPLED ? pen->faint_ink : pen->ink;

  if (box.width <= 0)
    return;
  fw_pen_box(pen, box.x, box.y, box.width, box.height + 1, index);
  box.width = MAX(box.width - 1, 1);
  fw_layout_paint_swatch(pen, row, &box);
  if (!fw_layout_row_is_gap(row) && box.width >= LEAST_TEXT_WIDTH)
    fw_pen_text(pen, ink, name, box.x + TEXT_MARGIN, box.y + box.height / 2,
                box.width - 1.5 * TEXT_MARGIN, 0);
}

static void
paint_tile(const FwLayout *layout, FwPen *pen, const Line *line, guint index)
{
  const FwLayoutRow *row = fw_layout_row(layout, index);
  const char *name = fw_layout_row_name(layout, index);
  guint64 first = 8 * row->offset;
  guint64 end = first + 8 * row->size;

  if (index > 0 && row->member && row->member->n_bits > 0) {
    first += row->member->first_bit;
    end = first + row->member->n_bits;
  }
  paint_part(layout, pen, index, place_bits(layout, line, first, end), name);
}

/* The tiles inside an array cover only its first element. */
static void
paint_later_elements(const FwLayout *layout, FwPen *pen, const Line *line, guint index)
{
  const FwLayoutRow *row = fw_layout_row(layout, index);
  guint64 first = row->offset + fw_type_innermost(row->type)->size;
  g_autofree char *name = g_strdup_printf("%s[1…]", fw_layout_row_name(layout, index));

  paint_part(layout, pen, index, place_bits(layout, line, 8 * first, 8 * (row->offset + row->size)),
             name);
}

static void
paint_line(const FwLayout *layout, FwPen *pen, const Line *line)
{
  const cairo_rectangle_t *area = &line->area;
  g_autofree char *number = fw_format_count(line->number);
  g_autofree char *label = g_strdup_printf(_("Line %s"), number);

  fw_pen_text(pen, pen->faint_ink, label, 0, area->y + area->height / 2, LABEL_WIDTH - 2, 0);
  /* This stays in sight where the line holds other data. */
  fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, 0.025), area->x, area->y, area->width - 1,
              area->height);
  for (guint i = 0; i < layout->rows->len; i++) {
    const FwLayoutRow *row = fw_layout_row(layout, i);

    if (row->is_tile)
      paint_tile(layout, pen, line, i);
    else if (i > 0 && row->type && row->type->element && fw_layout_row_end(layout, i) > i + 1)
      paint_later_elements(layout, pen, line, i);
  }
}

static void
paint_ruler(FwPen *pen, double x, double top, double width)
{
  for (guint byte = 0; byte < FW_LINE_BYTES; byte += BYTES_PER_TICK) {
    double tick_x = round(x + width * byte / FW_LINE_BYTES);
    g_autofree char *label = g_strdup_printf("%u", byte);

    fw_pen_fill(pen, pen->faint_ink, tick_x, top + RULER_HEIGHT - TICK_LENGTH - 1, 1, TICK_LENGTH);
    fw_pen_text(pen, pen->faint_ink, label, tick_x + TEXT_MARGIN, top + RULER_HEIGHT / 2.0,
                TICK_LABEL_WIDTH, 0);
  }
}

static void
paint_legend(FwPen *pen, double x, double middle)
{
  cairo_rectangle_t swatch = {
      .y = round(middle - FW_SWATCH_SIZE / 2.0), .width = FW_SWATCH_SIZE, .height = FW_SWATCH_SIZE};

  x = fw_pen_legend(pen, heat_colour(pen, FW_FIELD_IS_HOT), _("Hot"), x, middle);
  x = fw_pen_legend(pen, heat_colour(pen, FW_FIELD_IS_COLD), _("Cold"), x, middle);
  x = fw_pen_legend(pen, heat_colour(pen, FW_FIELD_IS_UNSAMPLED), _("No samples"), x, middle);
  fw_pen_legend(pen, pen->paper, _("Hole"), x, middle);
  swatch.x = round(x);
  hatch(pen, &swatch);
}

void
fw_layout_map_paint(const FwLayout *layout, FwPen *pen, double top, double width)
{
  g_autoptr(GArray) lines = choose_lines(layout);
  Line line = {
      .area = {.x = LABEL_WIDTH,
               .y = top + RULER_HEIGHT,
               .width = width - LABEL_WIDTH,
               .height = LINE_HEIGHT},
  };

  paint_ruler(pen, line.area.x, top, line.area.width);
  for (guint i = 0; i < lines->len; i++) {
    double skip = skip_before(lines, i);

    if (skip > 0)
      fw_pen_text(pen, pen->faint_ink, "⋯", 0, line.area.y + (skip - LINE_SPACING) / 2, LABEL_WIDTH,
                  0);
    line.number = g_array_index(lines, guint64, i);
    line.area.y += skip;
    paint_line(layout, pen, &line);
    line.area.y += LINE_HEIGHT + LINE_SPACING;
  }
  paint_legend(pen, LABEL_WIDTH, line.area.y + LEGEND_HEIGHT / 2.0);
}
