#include "ui/memory/heatmap-area.h"

#include "analysis/memory/heatmap-text.h"
#include "render/heatmap.h"
#include "ui/common/canvas.h"
#include "ui/time-axis/time-axis.h"

#include <math.h>

/* Zooming in stops at this part of the address axis. */
#define SHORTEST_ADDRESS_PART 1e-9

#define CURSOR_MARGIN 2

struct _FwHeatmapArea {
  AdwBin parent;

  FwCanvas *canvas;
  FwTimeAxis *time; /* borrowed from the document */

  FwBands *bands; /* NULL until there are samples */
  FwHeatKind kind;
  FwHeatColour colour;
  FwViewport addresses;
  double cursor_x, cursor_y; /* the keyboard's place among the cells, from 0 to 1 */

  FwHeatmap *heatmap; /* it lags behind the members above while a new one is being made */
  GCancellable *binning;
  gboolean is_binning;
  gboolean is_stale; /* something changed after the last binning had begun */
};

G_DEFINE_FINAL_TYPE(FwHeatmapArea, fw_heatmap_area, ADW_TYPE_BIN)

static cairo_rectangle_t
get_cell_area(FwHeatmapArea *self)
{
  GtkWidget *canvas = GTK_WIDGET(self->canvas);

  return fw_heatmap_area(gtk_widget_get_width(canvas), gtk_widget_get_height(canvas));
}

FwHeatOptions
fw_heatmap_area_get_options(FwHeatmapArea *self)
{
  const FwViewport *time = fw_time_axis_get_viewport(self->time);

  return (FwHeatOptions){
      .kind = self->kind,
      .colour = self->colour,
      .from_ns = time->start,
      .to_ns = fw_viewport_end(time),
      .top = fw_viewport_hidden_before(&self->addresses),
      .bottom = fw_viewport_hidden_after(&self->addresses),
  };
}

typedef struct {
  FwBands *bands;
  FwHeatOptions options;
  cairo_rectangle_t area;
} Request;

static void
free_request(gpointer input)
{
  Request *request = input;

  fw_bands_unref(request->bands);
  g_free(request);
}

static gpointer
make_heatmap(gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;

  return fw_heatmap_new(request->bands, request->options, request->area.width,
                        request->area.height);
}

static void rebin(FwHeatmapArea *self);

static void
rebin_if_stale(FwHeatmapArea *self)
{
  if (self->is_stale)
    rebin(self);
}

static void
show_heatmap(gpointer owner, gpointer heatmap, const GError *error)
{
  FwHeatmapArea *self = owner;

  g_clear_pointer(&self->heatmap, fw_heatmap_free);
  self->heatmap = heatmap;
  self->is_binning = FALSE;
  fw_time_axis_set_timeless(self->canvas, !self->heatmap->has_time);
  fw_canvas_repaint(self->canvas);
  rebin_if_stale(self);
}

/* A binning that is running is left to finish, and the next one follows it. If each step of the
 * wheel cancelled the last, nothing would be shown until the wheel stopped. */
static void
rebin(FwHeatmapArea *self)
{
  static const FwWork work = {
      .run = make_heatmap,
      .ends_early = TRUE,
      .done = show_heatmap,
      .free_input = free_request,
      .free_result = (GDestroyNotify)fw_heatmap_free,
  };
  Request *request;

  if (!self->bands)
    return;
  if (self->is_binning || !gtk_widget_get_mapped(GTK_WIDGET(self))) {
    self->is_stale = TRUE;
    return;
  }
  self->is_binning = TRUE;
  self->is_stale = FALSE;
  request = g_new(Request, 1);
  *request = (Request){
      .bands = fw_bands_ref(self->bands),
      .options = fw_heatmap_area_get_options(self),
      .area = get_cell_area(self),
  };
  fw_work_start(&self->binning, &work, self, request);
}

void
fw_heatmap_area_take_bands(FwHeatmapArea *self, FwBands *bands)
{
  g_clear_pointer(&self->bands, fw_bands_unref);
  self->bands = bands;
  self->addresses = fw_viewport_new(1, SHORTEST_ADDRESS_PART);
  rebin(self);
}

void
fw_heatmap_area_choose(FwHeatmapArea *self, FwHeatKind kind, FwHeatColour colour)
{
  self->kind = kind;
  self->colour = colour;
  rebin(self);
}

/* Other kinds of rows do not zoom, but zooming out to everything resets the addresses too. */
static void
zoom_addresses(FwHeatmapArea *self, double factor, double anchor)
{
  if (self->kind == FW_HEAT_ADDRESSES || isinf(factor))
    fw_viewport_zoom(&self->addresses, factor, anchor);
}

static gboolean
shows_time(FwHeatmapArea *self)
{
  return self->heatmap && self->heatmap->has_time;
}

void
fw_heatmap_area_zoom(FwHeatmapArea *self, double factor)
{
  zoom_addresses(self, factor, self->cursor_y);
  if (shows_time(self))
    fw_time_axis_zoom(self->time, factor, self->cursor_x);
  rebin(self);
}

static void
pan(FwHeatmapArea *self, double across, double down)
{
  fw_viewport_pan(&self->addresses, down);
  if (shows_time(self))
    fw_time_axis_pan(self->time, across);
  rebin(self);
}

/* Over the labels, the wheel zooms only the addresses. Over the time axis, it zooms only the time.
 */
static gboolean
on_wheel(gpointer owner, const FwWheelStep *step)
{
  FwHeatmapArea *self = owner;
  cairo_rectangle_t area = get_cell_area(self);

  if (!step->is_zoom) {
    pan(self, step->across, step->down);
    return TRUE;
  }
  if (step->y >= area.y)
    zoom_addresses(self, step->factor, (step->y - area.y) / area.height);
  if (step->x >= area.x && shows_time(self))
    fw_time_axis_zoom(self->time, step->factor, (step->x - area.x) / area.width);
  rebin(self);
  return TRUE;
}

static gboolean
has_cells(FwHeatmapArea *self)
{
  return self->heatmap && fw_heatmap_n_cells(self->heatmap) > 0;
}

/* Adds the cells between two opposite corners to the filter. */
static void
narrow_to_cells(FwHeatmapArea *self, guint32 first, guint32 last)
{
  g_autofree char *clause = fw_heatmap_clause(self->heatmap, first, last);

  fw_canvas_narrow(self->canvas, clause);
}

/* The addresses spread out to fill the heatmap, and so the time does too. */
static void
zoom_to_cells(FwHeatmapArea *self, guint32 first, guint32 last)
{
  narrow_to_cells(self, first, last);
  if (shows_time(self))
    fw_time_axis_show_range(self->time);
}

/* A label stands for all the columns of its rows, and a click on one for all the rows of its band.
 */
static void
pick_labels(FwHeatmapArea *self, const cairo_rectangle_t *area, const cairo_rectangle_t *drag)
{
  const FwHeatmap *heatmap = self->heatmap;
  guint n_columns = heatmap->columns->len;
  guint first_row = fw_heatmap_cell_at(heatmap, area, area->x, drag->y) / n_columns;
  guint last_row = fw_heatmap_cell_at(heatmap, area, area->x, drag->y + drag->height) / n_columns;

  if (drag->width == 0)
    fw_heatmap_widen_to_bands(heatmap, &first_row, &last_row);
  narrow_to_cells(self, first_row * n_columns, (last_row + 1) * n_columns - 1);
}

static void
pick(gpointer owner, const cairo_rectangle_t *drag)
{
  FwHeatmapArea *self = owner;
  cairo_rectangle_t area = get_cell_area(self);
  double right = drag->x + drag->width;
  double bottom = drag->y + drag->height;
  gboolean is_on_legend = drag->y > area.y + area.height;

  if (!has_cells(self) || is_on_legend)
    return;
  if (right < area.x) {
    pick_labels(self, &area, drag);
    return;
  }
  /* A click on an empty cell would leave no samples. */
  if (drag->width == 0 && !fw_canvas_box_at(self->canvas, drag->x, drag->y))
    return;
  zoom_to_cells(self, fw_heatmap_cell_at(self->heatmap, &area, drag->x, drag->y),
                fw_heatmap_cell_at(self->heatmap, &area, right, bottom));
}

static guint32
get_cursor_cell(FwHeatmapArea *self)
{
  const cairo_rectangle_t unit_square = {.width = 1, .height = 1};

  return fw_heatmap_cell_at(self->heatmap, &unit_square, self->cursor_x, self->cursor_y);
}

/* An @index beyond either end counts as that end. */
static double
middle_of_bin(const GArray *bins, int index)
{
  const FwHeatBin *bin = &g_array_index(bins, FwHeatBin, CLAMP(index, 0, (int)bins->len - 1));

  return (bin->start + bin->end) / 2;
}

static void
move_cursor(FwHeatmapArea *self, int across, int down)
{
  const FwHeatmap *heatmap = self->heatmap;
  guint32 cell = get_cursor_cell(self);
  int row = (int)(cell / heatmap->columns->len);
  int column = (int)(cell % heatmap->columns->len);
  g_autofree char *text = NULL;

  self->cursor_x = middle_of_bin(heatmap->columns, column + across);
  self->cursor_y = middle_of_bin(heatmap->rows, row + down);
  text = fw_heatmap_explain(heatmap, get_cursor_cell(self));
  g_signal_emit_by_name(self, "explained", text);
  gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
}

static void
on_arrow_key(FwHeatmapArea *self, int across, int down, GdkModifierType modifiers)
{
  if (modifiers & GDK_SHIFT_MASK)
    pan(self, across * FW_KEY_PAN, down * FW_KEY_PAN);
  else
    move_cursor(self, across, down);
}

static gboolean
on_key(FwHeatmapArea *self, guint key, guint code, GdkModifierType modifiers)
{
  if (!has_cells(self) || (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return FALSE;
  switch (key) {
  case GDK_KEY_Left:
    on_arrow_key(self, -1, 0, modifiers);
    return TRUE;
  case GDK_KEY_Right:
    on_arrow_key(self, 1, 0, modifiers);
    return TRUE;
  case GDK_KEY_Up:
    on_arrow_key(self, 0, -1, modifiers);
    return TRUE;
  case GDK_KEY_Down:
    on_arrow_key(self, 0, 1, modifiers);
    return TRUE;
  case GDK_KEY_Return:
  case GDK_KEY_KP_Enter:
    zoom_to_cells(self, get_cursor_cell(self), get_cursor_cell(self));
    return TRUE;
  case GDK_KEY_plus:
  case GDK_KEY_equal:
    fw_heatmap_area_zoom(self, 1 / FW_ZOOM_STEP);
    return TRUE;
  case GDK_KEY_minus:
    fw_heatmap_area_zoom(self, FW_ZOOM_STEP);
    return TRUE;
  case GDK_KEY_Home:
    fw_heatmap_area_zoom(self, INFINITY);
    return TRUE;
  default:
    return FALSE;
  }
}

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  FwHeatmapArea *self = owner;

  if (self->heatmap)
    fw_heatmap_paint(self->heatmap, pen, width, height);
}

static char *
explain(gpointer owner, guint32 cell)
{
  FwHeatmapArea *self = owner;

  return fw_heatmap_explain(self->heatmap, cell);
}

static void
paint_overlay(gpointer owner, FwPen *pen, double width, double height)
{
  FwHeatmapArea *self = owner;
  cairo_rectangle_t area = get_cell_area(self);
  FwBox box;

  if (shows_time(self))
    fw_time_axis_paint_pointer(self->time, self->canvas, pen, area.y, area.y + area.height);
  if (!has_cells(self) || !gtk_widget_has_visible_focus(GTK_WIDGET(self->canvas)))
    return;
  box = fw_heatmap_box(self->heatmap, &area, get_cursor_cell(self));
  box.x -= CURSOR_MARGIN;
  box.y -= CURSOR_MARGIN;
  box.width += 2 * CURSOR_MARGIN + 1;
  box.height += 2 * CURSOR_MARGIN + 1;
  fw_pen_outline(pen, pen->accent, &box);
}

void
fw_heatmap_area_set_document(FwHeatmapArea *self, FwDocument *document)
{
  self->time = fw_time_axis_of(document);
  fw_time_axis_attach(self->time, self->canvas);
  g_signal_connect_object(self->time, "changed", G_CALLBACK(rebin), self, G_CONNECT_SWAPPED);
  g_signal_connect_after(self, "map", G_CALLBACK(rebin_if_stale), NULL);
}

static void
dispose(GObject *object)
{
  FwHeatmapArea *self = FW_HEATMAP_AREA(object);

  fw_work_cancel(&self->binning);
  g_clear_pointer(&self->bands, fw_bands_unref);
  g_clear_pointer(&self->heatmap, fw_heatmap_free);
  G_OBJECT_CLASS(fw_heatmap_area_parent_class)->dispose(object);
}

static void
fw_heatmap_area_class_init(FwHeatmapAreaClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_signal_new("explained", FW_TYPE_HEATMAP_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_STRING);
  g_type_ensure(FW_TYPE_CANVAS);
  FW_TEMPLATE("memory/heatmap-area.ui");
  FW_CHILD(FwHeatmapArea, canvas);
  FW_CALLBACK(rebin);
  FW_CALLBACK(on_key);
}

static void
fw_heatmap_area_init(FwHeatmapArea *self)
{
  static const FwPainter painter = {
      .paint = paint,
      .explain = explain,
      .overlay = paint_overlay,
      .pick = pick,
      .drags_x = TRUE,
      .drags_y = TRUE,
  };

  self->cursor_x = 0.5;
  self->cursor_y = 0.5;
  self->addresses = fw_viewport_new(1, SHORTEST_ADDRESS_PART);
  gtk_widget_init_template(GTK_WIDGET(self));
  fw_canvas_set_painter(self->canvas, &painter, self);
  fw_wheel_follow(GTK_WIDGET(self->canvas), on_wheel, self);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self->canvas), "crosshair");
}
