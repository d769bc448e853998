#include "ui/heap/heap-area.h"

#include "ui/time-axis/time-axis.h"

/* What an arrow key moves the cursor by, in pixels. */
#define CURSOR_STEP (2 * FW_HEAP_BOX_WIDTH)

struct _FwHeapArea {
  AdwBin parent;

  FwCanvas *canvas;

  /* Borrowed */
  FwDocument *document;
  FwTimeAxis *axis;
  const FwHeapSite *site;

  /* Owned */
  FwLiveBytes *live;
  GArray *items; /* FwHeapItem, of the canvas's painting */

  FwMoment moment;
  FwMoment cursor; /* where the arrow keys have gone since the moment was chosen, or none */
};

G_DEFINE_FINAL_TYPE(FwHeapArea, fw_heap_area, ADW_TYPE_BIN)

static FwMoment
moment_at(guint64 time_ns)
{
  return (FwMoment){.kind = FW_MOMENT_TIME, .time_ns = time_ns};
}

static const FwProfile *
profile_of(FwHeapArea *self)
{
  return fw_document_get_selection(self->document)->profile;
}

static double
since_start(FwHeapArea *self, guint64 time_ns)
{
  return (double)time_ns - (double)profile_of(self)->start_ns;
}

FwHeapChart
fw_heap_area_get_chart(FwHeapArea *self)
{
  const FwViewport *time = fw_time_axis_get_viewport(self->axis);

  return (FwHeapChart){
      .live = self->live,
      .from_ns = time->start,
      .to_ns = fw_viewport_end(time),
      .site = self->site,
  };
}

static FwHeapLayout
lay_out(FwHeapArea *self)
{
  GtkWidget *canvas = GTK_WIDGET(self->canvas);

  return fw_heap_lay_out(fw_heap_area_get_chart(self), gtk_widget_get_width(canvas),
                         gtk_widget_get_height(canvas));
}

void
fw_heap_area_show(FwHeapArea *self, FwLiveBytes *live, FwMoment moment)
{
  gboolean is_new = moment.kind != self->moment.kind || moment.time_ns != self->moment.time_ns;

  fw_live_bytes_ref(live);
  g_clear_pointer(&self->live, fw_live_bytes_unref);
  self->live = live;
  self->site = NULL;
  self->moment = moment;
  self->cursor = (FwMoment){0};
  if (is_new && moment.kind == FW_MOMENT_TIME)
    fw_time_axis_reveal(self->axis, since_start(self, moment.time_ns));
  fw_canvas_repaint(self->canvas);
}

void
fw_heap_area_set_site(FwHeapArea *self, const FwHeapSite *site)
{
  self->site = site;
  fw_canvas_repaint(self->canvas);
}

/* Moments */

static char *
filter_for(FwHeapArea *self, FwMoment moment)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(fw_document_get_filter(self->document), NULL, NULL);

  return fw_filter_with_moment(filter, profile_of(self), moment);
}

/* No other event has samples under such a filter, so the user's event becomes the heap. */
static FwPlace *
new_place(FwHeapArea *self, FwMoment moment, const FwHeapSite *site)
{
  g_autofree char *filter = filter_for(self, moment);

  return fw_place_copy(&(FwPlace){
      .filter = filter,
      .event = profile_of(self)->heap,
      .object = site ? fw_heap_site_name(site) : NULL,
  });
}

static void
go_to_site(FwHeapArea *self, FwMoment moment, const FwHeapSite *site)
{
  g_autoptr(FwPlace) place = new_place(self, moment, site);

  fw_go_to(self, place);
}

void
fw_heap_area_go_to(FwHeapArea *self, FwMoment moment)
{
  go_to_site(self, moment, NULL);
}

/* The canvas */

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  FwHeapArea *self = owner;
  FwHeapLayout layout;

  g_clear_pointer(&self->items, g_array_unref);
  if (!self->live)
    return;
  layout = lay_out(self);
  self->items = fw_heap_paint(&layout, pen);
}

/* The legend's figures are of the cursor, or else the pointer, or else the chosen moment. */
static FwMoment
find_moment_to_read(FwHeapArea *self, const FwHeapLayout *layout)
{
  double pointer_ns;
  int column;

  if (self->cursor.kind == FW_MOMENT_TIME)
    return self->cursor;
  if (!fw_time_axis_get_pointer(self->axis, &pointer_ns))
    return self->moment;
  column = (int)(fw_time_scale_x(&layout->scale, pointer_ns) - layout->scale.left);
  column -= column % FW_HEAP_BOX_WIDTH;
  return moment_at(
      fw_heap_layout_highest(layout, layout->scale.left + column, FW_HEAP_BOX_WIDTH).time_ns);
}

static void
paint_overlay(gpointer owner, FwPen *pen, double width, double height)
{
  FwHeapArea *self = owner;
  FwHeapLayout layout;

  if (!self->live)
    return;
  layout = lay_out(self);
  fw_time_axis_paint_pointer(self->axis, self->canvas, pen, FW_HEAP_HEADING_HEIGHT, height);
  if (self->moment.kind == FW_MOMENT_TIME)
    fw_heap_paint_mark(&layout, pen, pen->ink, self->moment.time_ns);
  if (self->cursor.kind == FW_MOMENT_TIME)
    fw_heap_paint_mark(&layout, pen, pen->accent, self->cursor.time_ns);
  fw_heap_paint_figures(&layout, pen, find_moment_to_read(self, &layout));
}

static char *
explain(gpointer owner, guint32 item)
{
  FwHeapArea *self = owner;

  return fw_heap_explain(self->live, &g_array_index(self->items, FwHeapItem, item));
}

static const FwHeapItem *
item_at(FwHeapArea *self, double x, double y)
{
  const FwBox *box = fw_canvas_box_at(self->canvas, x, y);

  return box ? &g_array_index(self->items, FwHeapItem, box->item) : NULL;
}

static const FwHeapSite *
site_of(FwHeapArea *self, const FwHeapItem *item)
{
  return item->band >= 0 && item->band != FW_OTHER_BAND ? self->live->bands[item->band] : NULL;
}

static void
pick(gpointer owner, const cairo_rectangle_t *drag)
{
  FwHeapArea *self = owner;
  const FwHeapItem *item = item_at(self, drag->x, drag->y);

  if (drag->width > 0)
    fw_time_axis_pick_drag(self->axis, self->canvas, drag);
  else if (item && item->has_moment)
    go_to_site(self, moment_at(item->held.time_ns), site_of(self, item));
  else if (item && site_of(self, item))
    g_signal_emit_by_name(self, "site-chosen", fw_heap_site_name(site_of(self, item)));
}

/* The menu */

static GMenu *
new_moment_section(FwHeapArea *self, guint64 time_ns)
{
  g_autoptr(FwPlace) place = new_place(self, moment_at(time_ns), NULL);
  g_autofree char *clause = fw_held_at_clause(profile_of(self), time_ns);
  GMenu *menu = g_menu_new();

  fw_menu_add_place(menu, _("_Who Held Memory Then"), place);
  place->view = "flame";
  fw_menu_add_place(menu, _("Show in Flame _Graph"), place);
  place->view = NULL;
  fw_menu_add(menu, _("Copy as _Filter"), "session.copy", clause);
  return menu;
}

static GMenu *
new_site_section(const FwHeapSite *site)
{
  g_autofree char *clause = fw_heap_site_clause(site);
  g_autofree char *negated = g_strdup_printf("!(%s)", clause);
  GMenu *menu = g_menu_new();

  fw_menu_add(menu, _("_Only This Site"), "session.narrow", clause);
  fw_menu_add(menu, _("Without This _Site"), "session.narrow", negated);
  fw_menu_add(menu, _("Copy _Name"), "session.copy", fw_heap_site_short_name(site));
  return menu;
}

/* It takes @section. */
static void
add_section(GMenu *menu, GMenu *section)
{
  g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
  g_object_unref(section);
}

static void
show_menu(FwHeapArea *self, FwMoment moment, const FwHeapSite *site, double x, double y)
{
  g_autoptr(GMenu) menu = g_menu_new();
  GMenu *exports = g_menu_new();

  if (moment.kind == FW_MOMENT_TIME)
    add_section(menu, new_moment_section(self, moment.time_ns));
  if (site)
    add_section(menu, new_site_section(site));
  fw_menu_add(exports, _("Export as S_VG…"), "session.export", "heap.svg");
  fw_menu_add(exports, _("Export as _PNG…"), "session.export", "heap.png");
  add_section(menu, exports);
  fw_popup_menu(GTK_WIDGET(self), G_MENU_MODEL(menu), x + FW_TIME_MARGIN, y);
}

static void
on_right_click(FwHeapArea *self, int n_presses, double x, double y)
{
  const FwHeapItem *item = item_at(self, x, y);

  if (item)
    show_menu(self, item->has_moment ? moment_at(item->held.time_ns) : (FwMoment){0},
              site_of(self, item), x, y);
}

/* The keys */

/* Where the keys act: at the cursor, or else the chosen moment, or else the peak. */
static guint64
find_key_time(FwHeapArea *self)
{
  if (self->cursor.kind == FW_MOMENT_TIME)
    return self->cursor.time_ns;
  return self->moment.kind == FW_MOMENT_TIME ? self->moment.time_ns
                                             : self->live->sites->peak.time_ns;
}

/* Zooming leaves that time where it is, or else the middle. */
static double
find_anchor(FwHeapArea *self)
{
  const FwViewport *time = fw_time_axis_get_viewport(self->axis);
  double key_ns = since_start(self, find_key_time(self));

  return fw_viewport_contains(time, key_ns) ? fw_viewport_part_at(time, key_ns) : 0.5;
}

/* The cursor goes to the highest moment of the next stretch, so that it passes over no spike. */
static void
move_cursor(FwHeapArea *self, int direction)
{
  FwHeapLayout layout = lay_out(self);
  double x = layout.scale.left + find_anchor(self) * layout.scale.width;
  double last_x = fw_heap_layout_x(&layout, layout.profile->end_ns);
  double from = direction > 0 ? x + FW_HEAP_BOX_WIDTH : x - FW_HEAP_BOX_WIDTH - CURSOR_STEP;

  from = MIN(from, last_x - CURSOR_STEP);
  self->cursor = moment_at(fw_heap_layout_highest(&layout, from, CURSOR_STEP).time_ns);
  fw_time_axis_reveal(self->axis, since_start(self, self->cursor.time_ns));
  gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
}

static void
drop_cursor(FwHeapArea *self)
{
  if (self->cursor.kind == FW_MOMENT_NONE)
    return;
  self->cursor = (FwMoment){0};
  gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
}

static void
on_menu_key(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwHeapArea *self = FW_HEAP_AREA(widget);
  FwTimeScale scale = fw_time_axis_get_scale(self->axis, self->canvas);

  if (self->live)
    show_menu(self, moment_at(find_key_time(self)), self->site,
              scale.left + find_anchor(self) * scale.width, gtk_widget_get_height(widget) / 2.0);
}

static gboolean
on_key(FwHeapArea *self, guint key, guint code, GdkModifierType modifiers)
{
  int direction = key == GDK_KEY_Left ? -1 : 1;

  if (!self->live || modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;
  switch (key) {
  case GDK_KEY_Left:
  case GDK_KEY_Right:
    if (modifiers & GDK_SHIFT_MASK)
      fw_time_axis_pan(self->axis, direction * FW_KEY_PAN);
    else
      move_cursor(self, direction);
    return TRUE;
  case GDK_KEY_Return:
  case GDK_KEY_KP_Enter:
    fw_heap_area_go_to(self, moment_at(find_key_time(self)));
    return TRUE;
  case GDK_KEY_p:
    fw_heap_area_go_to(self, moment_at(self->live->sites->peak.time_ns));
    return TRUE;
  case GDK_KEY_Escape:
    drop_cursor(self);
    if (self->moment.kind != FW_MOMENT_NONE)
      fw_heap_area_go_to(self, (FwMoment){.kind = FW_MOMENT_NONE});
    return TRUE;
  default:
    return fw_time_axis_answer_key(self->axis, key, find_anchor(self));
  }
}

/* The widget */

void
fw_heap_area_set_document(FwHeapArea *self, FwDocument *document)
{
  static const FwPainter painter = {
      .paint = paint,
      .explain = explain,
      .overlay = paint_overlay,
      .pick = pick,
      .drags_x = TRUE,
  };

  self->document = document;
  self->axis = fw_time_axis_join(document, self->canvas, &painter, self);
  g_signal_connect_object(self->axis, "pointer-moved", G_CALLBACK(drop_cursor), self,
                          G_CONNECT_SWAPPED);
}

static void
finalize(GObject *object)
{
  FwHeapArea *self = FW_HEAP_AREA(object);

  g_clear_pointer(&self->live, fw_live_bytes_unref);
  g_clear_pointer(&self->items, g_array_unref);
  G_OBJECT_CLASS(fw_heap_area_parent_class)->finalize(object);
}

static void
fw_heap_area_class_init(FwHeapAreaClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_signal_new("site-chosen", FW_TYPE_HEAP_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_STRING);
  g_type_ensure(FW_TYPE_CANVAS);
  FW_TEMPLATE("heap/heap-area.ui");
  FW_CHILD(FwHeapArea, canvas);
  FW_CALLBACK(on_key);
  FW_CALLBACK(on_right_click);
  FW_ACTION("heap.menu", NULL, on_menu_key);
  FW_KEY(GDK_KEY_Menu, 0, "heap.menu");
  FW_KEY(GDK_KEY_F10, GDK_SHIFT_MASK, "heap.menu");
}

static void
fw_heap_area_init(FwHeapArea *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
