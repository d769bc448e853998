#include "render/layout.h"

#include "analysis/memory/layout-text.h"
#include "analysis/memory/memory.h"
#include "base/text.h"
#include "render/layout-map.h"
#include "render/level-bar.h"

#include <math.h>

/* With more, the picture would take hundreds of megabytes. */
#define MAX_LISTED_ROWS 300

/* In pixels. */
#define ROW_HEIGHT 24
#define TEXT_HEIGHT 18
#define SECTION_SPACING 10
#define COLUMN_SPACING 12
#define INDENT 14
#define BAR_HEIGHT 16
#define SHARE_TEXT_WIDTH 60
/* Few texts are wider than this for each character. */
#define CHARACTER_WIDTH 6.6

/* Notes */

/* The height is needed before there is a pen to measure with, so this goes by characters. */
static void
wrap(const char *text, double width, GPtrArray *lines)
{
  glong max_chars = MAX((glong)(width / CHARACTER_WIDTH), 1);

  while (g_utf8_strlen(text, -1) > max_chars) {
    const char *limit = g_utf8_offset_to_pointer(text, max_chars);
    const char *space = g_strrstr_len(text, limit - text, " ");

    g_ptr_array_add(lines, g_strndup(text, (space ? space : limit) - text));
    text = space ? space + 1 : limit;
  }
  g_ptr_array_add(lines, g_strdup(text));
}

static GPtrArray *
wrap_notes(const FwLayout *layout, double width)
{
  g_autoptr(GPtrArray) notes = fw_layout_notes(layout);
  g_autofree char *paragraph = notes->len > 0 ? g_strjoinv(" ", (char **)notes->pdata) : NULL;
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

  if (paragraph)
    wrap(paragraph, width, lines);
  return lines;
}

/* The list of fields */

GArray *
fw_layout_listed_rows(const FwLayout *layout)
{
  GArray *listed = g_array_new(FALSE, FALSE, sizeof(guint));
  guint index = 0;

  while (index < layout->rows->len && listed->len < MAX_LISTED_ROWS) {
    g_array_append_val(listed, index);
    if (index > 0 && fw_layout_row(layout, index)->heat == FW_FIELD_IS_UNSAMPLED)
      index = fw_layout_row_end(layout, index);
    else
      index++;
  }
  return listed;
}

typedef enum {
  LINE,
  OFFSET,
  BYTES,
  FIELD,
  TYPE,
  SHARE,
  LOADS,
  STORES,
  THREADS,
  LEVELS,
  N_COLUMNS
} Column;

typedef struct {
  const char *title;
  double width;      /* the least */
  double growth;     /* its part of the room that is left over */
  double align;      /* as for fw_pen_text() */
  double shown_from; /* a narrower list leaves it out */
} ColumnStyle;

static const ColumnStyle styles[N_COLUMNS] = {
    [LINE] = {.title = N_("Line"), .width = 52, .shown_from = 640},
    [OFFSET] = {.title = N_("Offset"), .width = 50, .align = 1},
    [BYTES] = {.title = N_("Size"), .width = 60, .align = 1, .shown_from = 560},
    [FIELD] = {.title = N_("Field"), .width = 100, .growth = 3},
    [TYPE] = {.title = N_("Type"), .width = 90, .growth = 2, .shown_from = 900},
    [SHARE] = {.title = N_("Share"), .width = 84, .growth = 1.5},
    [LOADS] = {.title = N_("Loads"), .width = 62, .align = 1, .shown_from = 720},
    [STORES] = {.title = N_("Stores"), .width = 62, .align = 1, .shown_from = 720},
    [THREADS] = {.title = N_("Threads"), .width = 54, .align = 1, .shown_from = 800},
    [LEVELS] = {.title = N_("Levels"), .width = 70, .growth = 4},
};

typedef struct {
  const FwLayout *layout;
  FwPen *pen;
  double x[N_COLUMNS], width[N_COLUMNS]; /* a column that is left out has no width */
  double total_width;
  double top; /* of the row that is being painted */
} List;

static gboolean
is_shown(const List *list, Column column)
{
  if (column == LEVELS && !fw_event_has_levels(list->layout->selection->event))
    return FALSE;
  if (column == TYPE && list->layout->stretches)
    return FALSE;
  return list->total_width >= styles[column].shown_from;
}

static void
place_columns(List *list)
{
  double spare = list->total_width + COLUMN_SPACING;
  double growth = 0, x = 0;

  for (Column column = 0; column < N_COLUMNS; column++) {
    if (is_shown(list, column)) {
      spare -= styles[column].width + COLUMN_SPACING;
      growth += styles[column].growth;
    }
  }
  for (Column column = 0; column < N_COLUMNS; column++) {
    if (!is_shown(list, column))
      continue;
    list->x[column] = x;
    list->width[column] = floor(styles[column].width + spare * styles[column].growth / growth);
    x += list->width[column] + COLUMN_SPACING;
  }
}

/* @text may be NULL. */
static void
paint_text(const List *list, Column column, FwColour colour, const char *text)
{
  if (text && list->width[column] > 0)
    fw_pen_text(list->pen, colour, text, list->x[column], list->top + ROW_HEIGHT / 2.0,
                list->width[column], styles[column].align);
}

static void
paint_count(const List *list, Column column, FwColour colour, guint64 count)
{
  g_autofree char *text = fw_format_count(count);

  paint_text(list, column, colour, text);
}

static void
paint_size(const List *list, FwColour colour, guint64 bytes)
{
  g_autofree char *text = fw_format_size(bytes);

  paint_text(list, BYTES, colour, text);
}

/* A count is in the event's unit, which is too long to repeat in each row. */
static void
paint_cost(const List *list, Column column, guint64 cost)
{
  const FwEvent *event = list->layout->selection->event;
  g_autofree char *text = NULL;

  if (cost == 0)
    return;
  if (fw_event_has_levels(event) || !event->unit)
    text = fw_format_quantity((double)cost, NULL);
  else
    text = fw_event_format_cost(event, cost);
  paint_text(list, column, list->pen->ink, text);
}

static void
paint_headings(const List *list)
{
  gboolean is_simulated = fw_event_is_simulated(list->layout->selection->event);

  for (Column column = 0; column < N_COLUMNS; column++) {
    const char *title = _(styles[column].title);

    if (column == LEVELS && is_simulated)
      title = _("Simulated Levels");
    paint_text(list, column, list->pen->faint_ink, title);
  }
}

static void
paint_name(const List *list, guint index, FwColour ink)
{
  const FwLayoutRow *row = fw_layout_row(list->layout, index);
  double indent = MIN(INDENT * (double)row->depth, list->width[FIELD] / 2);
  double middle = list->top + ROW_HEIGHT / 2.0;
  const char *name = fw_layout_row_name(list->layout, index);
  cairo_rectangle_t swatch = {
      .x = round(list->x[FIELD] + indent - FW_LEGEND_INDENT),
      .y = round(middle - FW_SWATCH_SIZE / 2.0),
      .width = FW_SWATCH_SIZE,
      .height = FW_SWATCH_SIZE,
  };

  if (index > 0)
    fw_layout_paint_swatch(list->pen, row, &swatch);
  if (row->kind == FW_LAYOUT_FIELD && *row->member->name)
    name = row->member->name;
  fw_pen_text(list->pen, ink, name, list->x[FIELD] + indent, middle, list->width[FIELD] - indent,
              0);
}

static void
paint_share(const List *list, const FwLayoutRow *row)
{
  guint64 whole = fw_layout_row(list->layout, 0)->all.cost;
  g_autofree char *text = fw_format_share(row->all.cost, whole);
  double room = list->width[SHARE] - SHARE_TEXT_WIDTH;
  cairo_rectangle_t bar = {
      .x = list->x[SHARE] + SHARE_TEXT_WIDTH,
      .y = list->top + (ROW_HEIGHT - FW_SWATCH_SIZE) / 2.0,
      .width = ceil(room * (double)row->all.cost / (double)MAX(whole, 1)),
      .height = FW_SWATCH_SIZE,
  };

  fw_pen_text(list->pen, list->pen->ink, text, list->x[SHARE], list->top + ROW_HEIGHT / 2.0,
              SHARE_TEXT_WIDTH - COLUMN_SPACING / 2.0, 1);
  if (row->kind == FW_LAYOUT_FIELD)
    fw_layout_paint_swatch(list->pen, row, &bar);
}

static void
paint_accesses(const List *list, const FwLayoutRow *row)
{
  paint_share(list, row);
  paint_cost(list, LOADS, row->costs[FW_LOAD]);
  paint_cost(list, STORES, row->costs[FW_STORE]);
  paint_count(list, THREADS, list->pen->ink, row->n_threads);
  if (list->width[LEVELS] > 0 && row->all.cost > 0)
    fw_level_bar_paint(list->pen, &row->levels, list->x[LEVELS],
                       list->top + (ROW_HEIGHT - BAR_HEIGHT) / 2.0, list->width[LEVELS],
                       BAR_HEIGHT);
}

static void
paint_row(const List *list, guint index)
{
  const FwLayoutRow *row = fw_layout_row(list->layout, index);
  g_autofree char *type = fw_layout_row_type(list->layout, index);
  FwPen *pen = list->pen;
  FwColour ink = row->all.samples > 0 ? pen->ink : pen->faint_ink;

  paint_count(list, OFFSET, ink, row->offset);
  paint_size(list, ink, row->size);
  paint_name(list, index, ink);
  paint_text(list, TYPE, pen->faint_ink, type);
  if (row->all.samples > 0)
    paint_accesses(list, row);
  else if (!fw_layout_row_is_gap(row))
    paint_text(list, SHARE, pen->faint_ink, _("no samples"));
  fw_pen_box(pen, 0, list->top, list->total_width, ROW_HEIGHT + 1, index);
}

/* A rule goes above each field that begins in a later cache line than those before it. */
static void
paint_list(List *list, const GArray *listed)
{
  FwPen *pen = list->pen;
  guint64 next_line = 0;

  place_columns(list);
  paint_headings(list);
  for (guint i = 0; i < listed->len; i++) {
    guint index = g_array_index(listed, guint, i);
    guint64 line = fw_layout_first_line(list->layout, fw_layout_row(list->layout, index));

    list->top += ROW_HEIGHT;
    if (index == 0 || line >= next_line)
      fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, 0.25), 0, list->top, list->total_width,
                  1);
    if (index > 0 && line >= next_line) {
      paint_count(list, LINE, pen->faint_ink, line);
      next_line = line + 1;
    }
    paint_row(list, index);
  }
  if (listed->len == MAX_LISTED_ROWS)
    fw_pen_text(pen, pen->faint_ink,
                _("The list stops here. The table of this layout has all rows."), 0,
                list->top + 1.5 * ROW_HEIGHT, list->total_width, 0);
}

double
fw_layout_height(const FwLayout *layout, double width)
{
  g_autoptr(GArray) listed = fw_layout_listed_rows(layout);
  g_autoptr(GPtrArray) notes = wrap_notes(layout, width);
  guint n_rows = 1 + listed->len + (listed->len == MAX_LISTED_ROWS ? 1 : 0);

  return notes->len * TEXT_HEIGHT + fw_layout_map_height(layout) + 2 * SECTION_SPACING +
         n_rows * ROW_HEIGHT + 1;
}

void
fw_layout_paint(const FwLayout *layout, FwPen *pen, double width)
{
  g_autoptr(GArray) listed = fw_layout_listed_rows(layout);
  g_autoptr(GPtrArray) notes = wrap_notes(layout, width);
  double map_top = notes->len * TEXT_HEIGHT + SECTION_SPACING;
  List list = {
      .layout = layout,
      .pen = pen,
      .total_width = width,
      .top = map_top + fw_layout_map_height(layout) + SECTION_SPACING,
  };

  for (guint i = 0; i < notes->len; i++)
    fw_pen_text(pen, pen->ink, notes->pdata[i], 0, (i + 0.5) * TEXT_HEIGHT, width, 0);
  fw_layout_map_paint(layout, pen, map_top, width);
  paint_list(&list, listed);
}

typedef struct {
  FwPicture picture; /* first, so that a pointer to it is a pointer to the whole */
  FwLayout *layout;
} LayoutPicture;

static double
picture_height(FwPicture *picture, double width)
{
  return fw_layout_height(((LayoutPicture *)picture)->layout, width);
}

static void
paint_picture(FwPicture *picture, FwPen *pen, double width, double height)
{
  fw_layout_paint(((LayoutPicture *)picture)->layout, pen, width);
}

static char *
explain_picture(FwPicture *picture, guint32 item)
{
  return fw_layout_row_explain(((LayoutPicture *)picture)->layout, item);
}

static void
free_picture(FwPicture *picture)
{
  fw_layout_free(((LayoutPicture *)picture)->layout);
  g_free(picture);
}

FwPicture *
fw_layout_picture(FwSelection *selection, FwLayoutOptions options, GError **error)
{
  FwLayout *layout = fw_layout_new(selection, options, error);
  LayoutPicture *made;

  if (!layout)
    return NULL;
  made = g_new(LayoutPicture, 1);
  *made = (LayoutPicture){
      .picture = {.height = picture_height,
                  .paint = paint_picture,
                  .explain = explain_picture,
                  .free = free_picture},
      .layout = layout,
  };
  return &made->picture;
}
