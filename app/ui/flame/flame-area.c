#include "ui/flame/flame-area.h"

#include "ui/flame/tree-steps.h"

#include <math.h>

#define ROWS_PER_WHEEL_STEP 3
/* After a zoom, this many of the node's ancestors stay in sight. */
#define ANCESTOR_ROWS 3
/* A menu that the keyboard opens is at most this far from the left edge of its box. */
#define MAX_MENU_INDENT 60
/* A box that is revealed gets at least this part of the width. */
#define REVEALED_PART 0.05

typedef enum { LEFT = -1, RIGHT = 1 } Direction;

struct _FwFlameArea {
  AdwBin parent;

  /* Template */
  FwCanvas *canvas;
  GtkScrollbar *scrollbar;
  GtkAdjustment *scroll;

  /* Owned. Any may be NULL. */
  FwTree *tree;
  guint8 *matches, *vanished_matches;

  FwFlame flame;         /* it borrows those three */
  guint32 cursor;        /* the item that the keyboard is on */
  gboolean shows_cursor; /* even without the focus, because it marks a box that was revealed */
  gboolean is_adjusting; /* the scrollbar's signals do not come from the user */

  /* These have to wait until the canvas has a size. */
  gboolean wants_initial_scroll;
  guint32 item_to_scroll_to; /* or FW_FLAME_ROOT */
};

G_DEFINE_FINAL_TYPE(FwFlameArea, fw_flame_area, ADW_TYPE_BIN)

const FwFlame *
fw_flame_area_get(FwFlameArea *self)
{
  return &self->flame;
}

static gboolean
is_bottom_up(const FwTree *tree)
{
  return tree->options.outline.bottom_up;
}

static int
canvas_width(FwFlameArea *self)
{
  return gtk_widget_get_width(GTK_WIDGET(self->canvas));
}

static int
canvas_height(FwFlameArea *self)
{
  return gtk_widget_get_height(GTK_WIDGET(self->canvas));
}

/* Scrolling */

/* In pixels. */
static double
distance_from_root(FwFlameArea *self, guint32 item)
{
  return (double)fw_flame_depth(self->tree, item) * FW_FLAME_ROW;
}

/* The scrollbar counts from the top, and the painter from the root. This converts an offset in
 * either direction. The two agree for a bottom-up tree, whose root is at the top. */
static double
convert_offset(FwFlameArea *self, double offset)
{
  double largest =
      gtk_adjustment_get_upper(self->scroll) - gtk_adjustment_get_page_size(self->scroll);

  return is_bottom_up(self->tree) ? offset : largest - offset;
}

/* If the frames that most stacks share would fill half of the page, this scrolls past them. */
static void
scroll_past_shared_frames(FwFlameArea *self, double page)
{
  guint32 last_shared = fw_flame_deepest_dominant(self->tree);
  double distance = distance_from_root(self, last_shared);

  if (distance > page / 2) {
    self->flame.scroll = distance - round(page / 3);
    self->cursor = last_shared;
  }
}

/* A row that is out of sight, or at the edge, comes to the middle of the page. */
static void
scroll_to_item(FwFlameArea *self, guint32 item, double page)
{
  double distance = distance_from_root(self, item);
  double offset = distance - self->flame.scroll;

  if (offset < FW_FLAME_ROW || offset > page - 2 * FW_FLAME_ROW)
    self->flame.scroll = distance - round((page - FW_FLAME_ROW) / 2);
}

static void
update_scrollbar(FwFlameArea *self, double total, double page)
{
  gboolean can_scroll = total > page;

  self->is_adjusting = TRUE;
  gtk_adjustment_configure(self->scroll, 0, 0, total, FW_FLAME_ROW, page, page);
  gtk_adjustment_set_value(self->scroll, convert_offset(self, self->flame.scroll));
  self->is_adjusting = FALSE;

  /* Hiding the scrollbar would change the layout, and this may run during one. */
  gtk_widget_set_opacity(GTK_WIDGET(self->scrollbar), can_scroll ? 1 : 0);
  gtk_widget_set_can_target(GTK_WIDGET(self->scrollbar), can_scroll);
}

/* Follows a change of the size, the zoom or the scroll offset. */
static void
update(FwFlameArea *self)
{
  double page = canvas_height(self);
  double total;

  fw_canvas_repaint(self->canvas);
  if (!self->tree || page == 0)
    return;

  if (self->item_to_scroll_to != FW_FLAME_ROOT)
    scroll_to_item(self, self->item_to_scroll_to, page);
  else if (self->wants_initial_scroll)
    scroll_past_shared_frames(self, page);
  self->item_to_scroll_to = FW_FLAME_ROOT;
  self->wants_initial_scroll = FALSE;

  total = fw_flame_height(&self->flame, canvas_width(self));
  total = MAX(total, page);
  self->flame.scroll = CLAMP(self->flame.scroll, 0, total - page);
  update_scrollbar(self, total, page);
}

static void
on_scrolled(FwFlameArea *self)
{
  if (!self->tree || self->is_adjusting)
    return;
  self->flame.scroll = convert_offset(self, gtk_adjustment_get_value(self->scroll));
  fw_canvas_repaint(self->canvas);
}

static gboolean
on_wheel(FwFlameArea *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  double pixels = dy;

  /* A touchpad reports pixels, and a wheel reports steps. */
  if (gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL)
    pixels = dy * ROWS_PER_WHEEL_STEP * FW_FLAME_ROW;
  gtk_adjustment_set_value(self->scroll, gtk_adjustment_get_value(self->scroll) + pixels);
  return GDK_EVENT_STOP;
}

/* The tree and the zoom */

void
fw_flame_area_zoom(FwFlameArea *self, guint32 item)
{
  self->flame.zoom = item;
  self->cursor = item;
  self->shows_cursor = FALSE;

  /* One zooms in to see what a function calls, so its callees get most of the room. */
  self->flame.scroll = distance_from_root(self, item) - ANCESTOR_ROWS * FW_FLAME_ROW;
  self->wants_initial_scroll = item == FW_FLAME_ROOT && !is_bottom_up(self->tree);
  self->item_to_scroll_to = FW_FLAME_ROOT;
  update(self);

  g_signal_emit_by_name(self, "pointed", item);
  g_signal_emit_by_name(self, "zoomed");
}

static void
choose(FwFlameArea *self, guint32 item)
{
  fw_flame_area_zoom(self, item);
  g_signal_emit_by_name(self, "chosen", item);
}

void
fw_flame_area_scroll_to(FwFlameArea *self, guint32 item)
{
  self->item_to_scroll_to = item;
  update(self);
}

void
fw_flame_area_reveal(FwFlameArea *self, guint32 item)
{
  guint32 zoom = fw_flame_zoom_for(&self->flame, item, REVEALED_PART);

  if (zoom != self->flame.zoom)
    fw_flame_area_zoom(self, zoom);
  self->cursor = item;
  self->shows_cursor = TRUE;
  fw_flame_area_scroll_to(self, item);
  g_signal_emit_by_name(self, "pointed", item);
}

void
fw_flame_area_take_tree(FwFlameArea *self, FwTree *tree)
{
  guint32 zoom = FW_FLAME_ROOT;

  /* A path of calls means something else in a tree of the other direction. */
  if (tree && self->tree && is_bottom_up(tree) == is_bottom_up(self->tree))
    zoom = fw_flame_find_like(tree, self->tree, self->flame.zoom);

  g_clear_pointer(&self->tree, fw_tree_free);
  self->tree = tree;
  self->flame.tree = tree;
  fw_flame_area_set_matches(self, NULL, NULL);
  if (tree)
    fw_flame_area_zoom(self, zoom);
}

void
fw_flame_area_set_matches(FwFlameArea *self, guint8 *matches, guint8 *vanished_matches)
{
  g_free(self->matches);
  g_free(self->vanished_matches);
  self->matches = matches;
  self->vanished_matches = vanished_matches;
  self->flame.matches = matches;
  self->flame.vanished_matches = vanished_matches;
  self->shows_cursor = FALSE;
  fw_canvas_repaint(self->canvas);
}

/* Painting */

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  FwFlameArea *self = owner;

  if (self->tree)
    fw_flame_paint(&self->flame, pen, width, height);
}

static char *
explain(gpointer owner, guint32 item)
{
  FwFlameArea *self = owner;

  return fw_flame_explain_briefly(self->tree, item);
}

static void
outline_cursor(gpointer owner, FwPen *pen, double width, double height)
{
  FwFlameArea *self = owner;

  if (self->shows_cursor || gtk_widget_has_visible_focus(GTK_WIDGET(self->canvas)))
    fw_pen_outline(pen, pen->accent, fw_canvas_box_of(self->canvas, self->cursor));
}

/* The pointer */

static void
on_click(gpointer owner, const cairo_rectangle_t *area)
{
  FwFlameArea *self = owner;
  const FwBox *box = fw_canvas_box_at(self->canvas, area->x, area->y);

  if (box)
    choose(self, box->item);
}

static void
on_secondary_click(FwFlameArea *self, int n_presses, double x, double y)
{
  const FwBox *box = fw_canvas_box_at(self->canvas, x, y);

  if (!box)
    return;
  self->cursor = box->item;
  g_signal_emit_by_name(self, "menu", box->item, x, y);
}

static void
on_motion(FwFlameArea *self, double x, double y)
{
  const FwBox *box = fw_canvas_box_at(self->canvas, x, y);

  if (box)
    g_signal_emit_by_name(self, "pointed", box->item);
}

/* The keyboard */

/* Scrolls just far enough to bring the item's row into sight. */
static void
move_cursor(FwFlameArea *self, guint32 item)
{
  double near_edge = distance_from_root(self, item);
  double far_edge = near_edge + FW_FLAME_ROW;

  self->cursor = item;
  self->flame.scroll = MAX(self->flame.scroll, far_edge - canvas_height(self));
  self->flame.scroll = MIN(self->flame.scroll, near_edge);
  update(self);
  g_signal_emit_by_name(self, "pointed", item);
}

/* The nearest item beside the cursor that has a box, or else the cursor itself. This searches the
 * painted row and not the tree, because most nodes are too narrow to be drawn. */
static guint32
find_neighbour(FwFlameArea *self, Direction direction)
{
  const FwBox *start = fw_canvas_box_of(self->canvas, self->cursor);

  if (!start)
    return self->cursor;

  for (int x = (int)start->x; x >= 0 && x < canvas_width(self); x += direction) {
    const FwBox *box = fw_canvas_box_at(self->canvas, x, start->y + 1);

    if (box && box != start)
      return box->item;
  }
  return self->cursor;
}

static void
move_vertically(FwFlameArea *self, gboolean upwards)
{
  gboolean root_is_at_top = is_bottom_up(self->tree);

  if (upwards != root_is_at_top)
    move_cursor(self, fw_flame_child_in_sight(&self->flame, self->cursor));
  else if (fw_flame_node(self->cursor) != FW_FLAME_ROOT)
    move_cursor(self, fw_flame_parent(self->tree, self->cursor));
}

/* Returns FALSE if the cursor is out of sight. */
static gboolean
open_menu_at_cursor(FwFlameArea *self)
{
  const FwBox *box = fw_canvas_box_of(self->canvas, self->cursor);

  if (!box)
    return FALSE;
  g_signal_emit_by_name(self, "menu", self->cursor, box->x + MIN(box->width / 2, MAX_MENU_INDENT),
                        box->y + box->height);
  return TRUE;
}

static gboolean
on_key(FwFlameArea *self, guint key, guint code, GdkModifierType state)
{
  /* With Ctrl or Alt, the keys are the window's shortcuts. */
  if (!self->tree || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return GDK_EVENT_PROPAGATE;

  switch (key) {
  case GDK_KEY_Up:
  case GDK_KEY_Down:
    move_vertically(self, key == GDK_KEY_Up);
    return GDK_EVENT_STOP;
  case GDK_KEY_Left:
    move_cursor(self, find_neighbour(self, LEFT));
    return GDK_EVENT_STOP;
  case GDK_KEY_Right:
    move_cursor(self, find_neighbour(self, RIGHT));
    return GDK_EVENT_STOP;
  case GDK_KEY_Return:
  case GDK_KEY_KP_Enter:
  case GDK_KEY_space:
    choose(self, self->cursor);
    return GDK_EVENT_STOP;
  case GDK_KEY_BackSpace:
    choose(self, fw_flame_parent(self->tree, self->flame.zoom));
    return GDK_EVENT_STOP;
  case GDK_KEY_Escape:
    fw_flame_area_zoom(self, FW_FLAME_ROOT);
    return GDK_EVENT_STOP;
  case GDK_KEY_Menu:
    return open_menu_at_cursor(self);
  case GDK_KEY_F10:
    if (state & GDK_SHIFT_MASK)
      return open_menu_at_cursor(self);
    return GDK_EVENT_PROPAGATE;
  default:
    return GDK_EVENT_PROPAGATE;
  }
}

static gboolean
grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(FW_FLAME_AREA(widget)->canvas));
}

static void
finalize(GObject *object)
{
  FwFlameArea *self = FW_FLAME_AREA(object);

  g_clear_pointer(&self->tree, fw_tree_free);
  g_free(self->matches);
  g_free(self->vanished_matches);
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
  g_signal_new("chosen", FW_TYPE_FLAME_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_UINT);
  g_signal_new("menu", FW_TYPE_FLAME_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 3,
               G_TYPE_UINT, G_TYPE_DOUBLE, G_TYPE_DOUBLE);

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
  static const FwPainter painter = {
      .paint = paint,
      .explain = explain,
      .overlay = outline_cursor,
      .pick = on_click,
  };

  gtk_widget_init_template(GTK_WIDGET(self));
  fw_canvas_set_painter(self->canvas, &painter, self);
}
