#include "ui/flame/flame-area.h"

struct _FwFlameArea {
  AdwBin parent;

  FwCanvas *canvas;
  GtkScrollbar *scrollbar;
  GtkAdjustment *scroll;

  FwTree *tree;
  guint8 *matches;
  FwFlame flame;
  guint32 cursor; /* the keyboard's node */
  gboolean is_adjusting;
  gboolean skips_trunk; /* as soon as it has a size */
};

G_DEFINE_FINAL_TYPE(FwFlameArea, fw_flame_area, ADW_TYPE_BIN)

const FwFlame *
fw_flame_area_get(FwFlameArea *self)
{
  return &self->flame;
}

/* Between the scrollbar's value, which counts from the top, and the distance from the root. */
static double
mirror(FwFlameArea *self, double offset)
{
  return self->tree->options.outline.bottom_up
             ? offset
             : gtk_adjustment_get_upper(self->scroll) - gtk_adjustment_get_page_size(self->scroll) -
                   offset;
}

/* Such as a runtime's frames before main(), which would fill the view. */
static guint32
end_of_trunk(const FwTree *tree, guint32 node)
{
  guint64 most = fw_tree_total(tree, node).cost / 3 * 2;

  for (guint32 child;
       (child = fw_tree_widest_child(tree, node)) && fw_tree_total(tree, child).cost > most;)
    node = child;
  return node;
}

static double
distance_from_root(const FwTree *tree, guint32 node)
{
  double distance = 0;

  for (; node; node = tree->nodes[node].parent)
    distance += FW_FLAME_ROW;
  return distance;
}

static void
update(FwFlameArea *self)
{
  double page = gtk_widget_get_height(GTK_WIDGET(self->canvas)), total;
  guint32 trunk;

  fw_canvas_repaint(self->canvas);
  if (!self->tree || page == 0)
    return;
  total = MAX(fw_flame_height(&self->flame, gtk_widget_get_width(GTK_WIDGET(self->canvas))), page);
  if (self->skips_trunk &&
      distance_from_root(self->tree, trunk = end_of_trunk(self->tree, 0)) > page / 2) {
    self->flame.scroll = distance_from_root(self->tree, trunk) - round(page / 3);
    self->cursor = trunk;
  }
  self->skips_trunk = FALSE;
  self->flame.scroll = CLAMP(self->flame.scroll, 0, total - page);
  self->is_adjusting = TRUE;
  gtk_adjustment_configure(self->scroll, 0, 0, total, FW_FLAME_ROW, page, page);
  gtk_adjustment_set_value(self->scroll, mirror(self, self->flame.scroll));
  gtk_widget_set_opacity(GTK_WIDGET(self->scrollbar), total > page);
  gtk_widget_set_can_target(GTK_WIDGET(self->scrollbar), total > page);
  self->is_adjusting = FALSE;
}

static void
on_scrolled(FwFlameArea *self)
{
  if (self->tree && !self->is_adjusting) {
    self->flame.scroll = mirror(self, gtk_adjustment_get_value(self->scroll));
    fw_canvas_repaint(self->canvas);
  }
}

static gboolean
on_wheel(FwFlameArea *self, double dx, double dy, GtkEventControllerScroll *wheel)
{
  double step =
      gtk_event_controller_scroll_get_unit(wheel) == GDK_SCROLL_UNIT_WHEEL ? 3 * FW_FLAME_ROW : 1;

  gtk_adjustment_set_value(self->scroll, gtk_adjustment_get_value(self->scroll) + dy * step);
  return TRUE;
}

static void
move_cursor(FwFlameArea *self, guint32 node)
{
  double distance = distance_from_root(self->tree, node),
         page = gtk_widget_get_height(GTK_WIDGET(self->canvas));

  self->cursor = node;
  self->flame.scroll = MIN(MAX(self->flame.scroll, distance + FW_FLAME_ROW - page), distance);
  update(self);
  g_signal_emit_by_name(self, "pointed", node);
}

void
fw_flame_area_zoom(FwFlameArea *self, guint32 node)
{
  self->flame.zoom = node;
  /* What it calls is the point of zooming, so that gets most of the room. */
  self->flame.scroll = distance_from_root(self->tree, node) - 3 * FW_FLAME_ROW;
  self->skips_trunk = node == 0 && !self->tree->options.outline.bottom_up;
  self->cursor = node;
  update(self);
  g_signal_emit_by_name(self, "pointed", node);
  g_signal_emit_by_name(self, "zoomed");
}

void
fw_flame_area_take_tree(FwFlameArea *self, FwTree *tree)
{
  guint32 zoom =
      tree && self->tree && tree->options.outline.bottom_up == self->tree->options.outline.bottom_up
          ? fw_tree_find_like(tree, self->tree, self->flame.zoom)
          : 0;

  g_clear_pointer(&self->tree, fw_tree_free);
  self->flame.tree = self->tree = tree;
  fw_flame_area_set_matches(self, NULL);
  if (tree)
    fw_flame_area_zoom(self, zoom);
}

void
fw_flame_area_set_matches(FwFlameArea *self, guint8 *matches)
{
  g_free(self->matches);
  self->flame.matches = self->matches = matches;
  fw_canvas_repaint(self->canvas);
}

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  if (FW_FLAME_AREA(owner)->tree)
    fw_flame_paint(&FW_FLAME_AREA(owner)->flame, pen, width, height);
}

static char *
explain(gpointer owner, guint32 node)
{
  return fw_flame_explain(FW_FLAME_AREA(owner)->tree, node);
}

static void
overlay(gpointer owner, FwPen *pen, double width, double height)
{
  FwFlameArea *self = owner;

  if (gtk_widget_has_visible_focus(GTK_WIDGET(self->canvas)))
    fw_pen_outline(pen, pen->accent, fw_canvas_box_of(self->canvas, self->cursor));
}

static void
pick(gpointer owner, const cairo_rectangle_t *area)
{
  const FwBox *box = fw_canvas_box_at(FW_FLAME_AREA(owner)->canvas, area->x, area->y);

  if (box)
    fw_flame_area_zoom(owner, box->item);
}

static void
on_motion(FwFlameArea *self, double x, double y)
{
  const FwBox *box = fw_canvas_box_at(self->canvas, x, y);

  if (box)
    g_signal_emit_by_name(self, "pointed", box->item);
}

static void
open_menu(FwFlameArea *self, guint32 node, double x, double y)
{
  g_autofree char *clause = fw_tree_clause(self->tree, node);
  g_autofree char *without = clause ? g_strdup_printf("!(%s)", clause) : NULL;
  g_autofree char *exact =
      fw_tree_symbol(self->tree, node) ? fw_tree_path_clause(self->tree, node) : NULL;
  g_autofree char *stack = fw_tree_path(self->tree, node, "\n");
  g_autoptr(GMenu) menu = g_menu_new();
  g_autoptr(GMenu) copies = g_menu_new();

  if (!clause)
    return;
  fw_menu_add(menu, _("_Only Stacks Through Here"), "session.narrow", exact ? exact : clause);
  if (exact)
    fw_menu_add(menu, _("Only Stacks With This _Function"), "session.narrow", clause);
  fw_menu_add(menu, *stack ? _("_Without This Function") : _("_Without These Threads"),
              "session.narrow", without);
  fw_menu_add(copies, _("Copy _Name"), "session.copy", fw_tree_label(self->tree, node));
  if (*stack)
    fw_menu_add(copies, _("Copy _Stack"), "session.copy", stack);
  g_menu_append_section(menu, NULL, G_MENU_MODEL(copies));
  fw_popup_menu(GTK_WIDGET(self), G_MENU_MODEL(menu), x, y);
}

static void
on_secondary_click(FwFlameArea *self, int n_presses, double x, double y)
{
  const FwBox *box = fw_canvas_box_at(self->canvas, x, y);

  if (box)
    open_menu(self, box->item, x, y);
}

/* The nearest box in sight that is left (-1) or right (1) of the cursor, in its row. */
static guint32
neighbour(FwFlameArea *self, int direction)
{
  const FwBox *from = fw_canvas_box_of(self->canvas, self->cursor), *box;

  for (int x = from ? (int)from->x : -1;
       x >= 0 && x < gtk_widget_get_width(GTK_WIDGET(self->canvas)); x += direction)
    if ((box = fw_canvas_box_at(self->canvas, x, from->y + 1)) && box != from)
      return box->item;
  return self->cursor;
}

static guint32
widest_child(FwFlameArea *self)
{
  const FwNode *nodes = self->tree->nodes;
  guint32 widest = fw_tree_widest_child(self->tree, self->cursor);

  /* Below the zoom, only the way to it is in sight. */
  for (guint32 node = self->flame.zoom; node; node = nodes[node].parent)
    if (nodes[node].parent == self->cursor)
      return node;

  return widest ? widest : self->cursor;
}

static gboolean
on_key(FwFlameArea *self, guint key, guint code, GdkModifierType state)
{
  const FwBox *box = fw_canvas_box_of(self->canvas, self->cursor);

  if (!self->tree || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return FALSE;
  if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    move_cursor(self, (key == GDK_KEY_Up) == self->tree->options.outline.bottom_up
                          ? self->tree->nodes[self->cursor].parent
                          : widest_child(self));
  else if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    move_cursor(self, neighbour(self, key == GDK_KEY_Left ? -1 : 1));
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
    fw_flame_area_zoom(self, self->cursor);
  else if (key == GDK_KEY_BackSpace || key == GDK_KEY_Escape)
    fw_flame_area_zoom(self,
                       key == GDK_KEY_Escape ? 0 : self->tree->nodes[self->flame.zoom].parent);
  else if (box && (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && (state & GDK_SHIFT_MASK))))
    open_menu(self, self->cursor, box->x + MIN(box->width / 2, 60), box->y + box->height);
  else
    return FALSE;
  return TRUE;
}

static gboolean
grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(FW_FLAME_AREA(widget)->canvas));
}

static void
finalize(GObject *object)
{
  g_clear_pointer(&FW_FLAME_AREA(object)->tree, fw_tree_free);
  g_free(FW_FLAME_AREA(object)->matches);
  G_OBJECT_CLASS(fw_flame_area_parent_class)->finalize(object);
}

static void
fw_flame_area_class_init(FwFlameAreaClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GTK_WIDGET_CLASS(klass)->grab_focus = grab_focus;
  g_signal_new("zoomed", FW_TYPE_FLAME_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);
  g_signal_new("pointed", FW_TYPE_FLAME_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               1, G_TYPE_UINT);
  g_type_ensure(FW_TYPE_CANVAS);
  FW_TEMPLATE("flame/flame-area.ui");
  FW_CHILD(FwFlameArea, canvas);
  FW_CHILD(FwFlameArea, scrollbar);
  FW_CHILD(FwFlameArea, scroll);
  FW_CALLBACK(update);
  FW_CALLBACK(on_scrolled);
  FW_CALLBACK(on_wheel);
  FW_CALLBACK(on_motion);
  FW_CALLBACK(on_key);
  FW_CALLBACK(on_secondary_click);
}

static void
fw_flame_area_init(FwFlameArea *self)
{
  static const FwPainter painter = {paint, explain, overlay, pick};

  gtk_widget_init_template(GTK_WIDGET(self));
  fw_canvas_set_painter(self->canvas, &painter, self);
}
