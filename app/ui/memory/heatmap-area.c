#include "ui/memory/heatmap-area.h"

#include "render/heatmap.h"
#include "ui/common/canvas.h"

#include <math.h>

#define LEAST_SIGHT 1e-9
#define LEAST_NS 100000

struct _FwHeatmapArea {
  AdwBin parent;
  FwCanvas *canvas;

  FwBands *bands;
  FwHeatOptions options;
  FwHeatmap *heatmap; /* of earlier options, until it is made anew */
  GCancellable *binning;
  gboolean is_binning, is_stale;
  double pointer_x, pointer_y;
  double cursor_x, cursor_y; /* the keyboard's place, from 0 to 1 */
};

G_DEFINE_FINAL_TYPE(FwHeatmapArea, fw_heatmap_area, ADW_TYPE_BIN)

static cairo_rectangle_t
area_of(FwHeatmapArea *self)
{
  return fw_heatmap_area(gtk_widget_get_width(GTK_WIDGET(self->canvas)),
                         gtk_widget_get_height(GTK_WIDGET(self->canvas)));
}

typedef struct {
  FwBands *bands;
  FwHeatOptions options;
  cairo_rectangle_t area;
} Query;

static gpointer
bin(gpointer input, GCancellable *cancellable, GError **error)
{
  const Query *query = input;

  return fw_heatmap_new(query->bands, query->options, query->area.width, query->area.height);
}

static void
free_query(gpointer query)
{
  fw_bands_unref(((Query *)query)->bands);
  g_free(query);
}

static void rebin(FwHeatmapArea *self);

static void
show(gpointer owner, gpointer heatmap, const GError *error)
{
  FwHeatmapArea *self = owner;

  g_clear_pointer(&self->heatmap, fw_heatmap_free);
  self->heatmap = heatmap;
  self->is_binning = FALSE;
  fw_canvas_repaint(self->canvas);
  if (self->is_stale)
    rebin(self);
}

/* One at a time and none cancelled, so that a turning wheel shows its steps. */
static void
rebin(FwHeatmapArea *self)
{
  static const FwWork work = {bin, show, free_query, (GDestroyNotify)fw_heatmap_free};

  self->is_stale = self->is_binning;
  if (self->is_binning || !self->bands)
    return;
  self->is_binning = TRUE;
  fw_work_start(
      &self->binning, &work, self,
      g_memdup2(&(Query){fw_bands_ref(self->bands), self->options, area_of(self)}, sizeof(Query)));
}

void
fw_heatmap_area_take_bands(FwHeatmapArea *self, FwBands *bands)
{
  g_clear_pointer(&self->bands, fw_bands_unref);
  self->bands = bands;
  self->options = (FwHeatOptions){self->options.kind, self->options.colour};
  rebin(self);
}

void
fw_heatmap_area_choose(FwHeatmapArea *self, FwHeatKind kind, FwHeatColour colour)
{
  self->options.kind = kind;
  self->options.colour = colour;
  rebin(self);
}

FwHeatOptions
fw_heatmap_area_get_options(FwHeatmapArea *self)
{
  return self->options;
}

/* Along one axis. @anchor is the part of the sight that stays, and @shift is in sights. */
static void
move(double *before, double *after, double factor, double anchor, double shift, double least)
{
  double old = 1 - *before - *after, sight = MIN(MAX(old * factor, least), 1);

  *before = CLAMP(*before + (old - sight) * CLAMP(anchor, 0, 1) + shift * sight, 0, 1 - sight);
  *after = MAX(1 - sight - *before, 0);
}

static void
zoom_at(FwHeatmapArea *self, double across, double down, double x, double y)
{
  if (!self->bands)
    return;
  move(&self->options.left, &self->options.right, across, x, 0,
       LEAST_NS / (double)(self->bands->to_ns - self->bands->from_ns));
  if (self->options.kind == FW_HEAT_ADDRESSES || isinf(down))
    move(&self->options.top, &self->options.bottom, down, y, 0, LEAST_SIGHT);
  rebin(self);
}

void
fw_heatmap_area_zoom(FwHeatmapArea *self, double factor)
{
  zoom_at(self, factor, factor, self->cursor_x, self->cursor_y);
}

static void
pan(FwHeatmapArea *self, double across, double down)
{
  move(&self->options.left, &self->options.right, 1, 0, across, 0);
  move(&self->options.top, &self->options.bottom, 1, 0, down, 0);
  rebin(self);
}

static void
on_motion(FwHeatmapArea *self, double x, double y)
{
  self->pointer_x = x;
  self->pointer_y = y;
}

/* Over the labels it zooms only the addresses, and over the time axis only the time. */
static gboolean
on_wheel(FwHeatmapArea *self, double dx, double dy, GtkEventControllerScroll *wheel)
{
  GdkModifierType state = gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(wheel));
  double notches = gtk_event_controller_scroll_get_unit(wheel) == GDK_SCROLL_UNIT_WHEEL ? 1 : 0.03;
  cairo_rectangle_t area = area_of(self);
  double x = (self->pointer_x - area.x) / area.width, y = (self->pointer_y - area.y) / area.height;
  double factor = pow(1.6, dy * notches);

  if (state & GDK_CONTROL_MASK)
    zoom_at(self, x < 0 ? 1 : factor, y < 0 ? 1 : factor, x, y);
  else
    pan(self, (state & GDK_SHIFT_MASK ? dx + dy : dx) * notches / 10,
        state & GDK_SHIFT_MASK ? 0 : dy * notches / 10);
  return TRUE;
}

static gboolean
has_cells(FwHeatmapArea *self)
{
  return self->heatmap && self->heatmap->rows->len && self->heatmap->columns->len;
}

static void
narrow(FwHeatmapArea *self, guint32 first, guint32 last)
{
  g_autofree char *clause = fw_heatmap_clause(self->heatmap, first, last);

  gtk_widget_activate_action(GTK_WIDGET(self), "session.narrow", "s", clause);
}

/* A label stands for all of its time, and for all of its object's rows. */
static void
pick(gpointer owner, const cairo_rectangle_t *drag)
{
  FwHeatmapArea *self = owner;
  cairo_rectangle_t area = area_of(self);
  guint32 first, last, width;

  if (!has_cells(self) ||
      (drag->width == 0 && drag->x >= area.x &&
       !fw_canvas_box_at(self->canvas, drag->x, drag->y)) ||
      drag->y > area.y + area.height)
    return;
  width = self->heatmap->columns->len;
  first = fw_heatmap_cell_at(self->heatmap, &area, drag->x, drag->y);
  last = fw_heatmap_cell_at(self->heatmap, &area,
                            drag->x + drag->width < area.x ? area.x + area.width
                                                           : drag->x + drag->width,
                            drag->y + drag->height);
  for (const FwHeatLine *rows = (FwHeatLine *)self->heatmap->rows->data;
       drag->width == 0 && drag->x < area.x && rows[first / width].band;) {
    if (first >= width && rows[first / width - 1].band == rows[first / width].band)
      first -= width;
    else if (last / width + 1 < self->heatmap->rows->len &&
             rows[last / width + 1].band == rows[last / width].band)
      last += width;
    else
      break;
  }
  narrow(self, first, last);
}

static guint32
cursor_cell(FwHeatmapArea *self)
{
  return fw_heatmap_cell_at(self->heatmap, &(cairo_rectangle_t){0, 0, 1, 1}, self->cursor_x,
                            self->cursor_y);
}

static double
middle_of(const GArray *lines, int index)
{
  const FwHeatLine *line = &g_array_index(lines, FwHeatLine, CLAMP(index, 0, (int)lines->len - 1));

  return (line->start + line->end) / 2;
}

static gboolean
on_key(FwHeatmapArea *self, guint key, guint code, GdkModifierType state)
{
  int across = (key == GDK_KEY_Right) - (key == GDK_KEY_Left),
      down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
  guint32 cell;

  if (!has_cells(self) || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return FALSE;
  cell = cursor_cell(self);
  if ((across || down) && (state & GDK_SHIFT_MASK)) {
    pan(self, across / 4.0, down / 4.0);
  } else if (across || down) {
    g_autofree char *text = NULL;

    self->cursor_x =
        middle_of(self->heatmap->columns, (int)(cell % self->heatmap->columns->len) + across);
    self->cursor_y =
        middle_of(self->heatmap->rows, (int)(cell / self->heatmap->columns->len) + down);
    g_signal_emit_by_name(self, "explained",
                          text = fw_heatmap_explain(self->heatmap, cursor_cell(self)));
    gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
  } else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) {
    narrow(self, cell, cell);
  } else if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_minus ||
             key == GDK_KEY_Home) {
    fw_heatmap_area_zoom(self, key == GDK_KEY_Home ? INFINITY : key == GDK_KEY_minus ? 2 : 0.5);
  } else {
    return FALSE;
  }
  return TRUE;
}

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  if (FW_HEATMAP_AREA(owner)->heatmap)
    fw_heatmap_paint(FW_HEATMAP_AREA(owner)->heatmap, pen, width, height);
}

static char *
explain(gpointer owner, guint32 cell)
{
  return fw_heatmap_explain(FW_HEATMAP_AREA(owner)->heatmap, cell);
}

static void
overlay(gpointer owner, FwPen *pen, double width, double height)
{
  FwHeatmapArea *self = owner;
  cairo_rectangle_t area = area_of(self);
  FwBox box;

  if (!has_cells(self) || !gtk_widget_has_visible_focus(GTK_WIDGET(self->canvas)))
    return;
  box = fw_heatmap_box(self->heatmap, &area, cursor_cell(self));
  fw_pen_outline(pen, pen->accent, &(FwBox){box.x - 2, box.y - 2, box.width + 5, box.height + 5});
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
  FW_CALLBACK(on_wheel);
  FW_CALLBACK(on_motion);
  FW_CALLBACK(on_key);
}

static void
fw_heatmap_area_init(FwHeatmapArea *self)
{
  static const FwPainter painter = {paint, explain, overlay, pick, TRUE, TRUE};

  self->cursor_x = self->cursor_y = 0.5;
  gtk_widget_init_template(GTK_WIDGET(self));
  fw_canvas_set_painter(self->canvas, &painter, self);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self->canvas), "crosshair");
}
