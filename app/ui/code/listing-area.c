#include "ui/code/listing-area.h"

#include "analysis/code/jumps.h"
#include "analysis/code/listing.h"
#include "render/listing.h"
#include "ui/common/canvas.h"

#define ROWS_PER_WHEEL_STEP 3

struct _FwListingArea {
  AdwBin parent;

  /* Template */
  FwCanvas *canvas;
  GtkScrollbar *scrollbar;
  GtkAdjustment *scroll;

  /* Owned. Both are NULL at first. */
  FwListing *listing;
  GArray *arrows;

  FwCodeMark mark;
  gboolean must_reveal; /* the mark has moved, and the area has not yet scrolled to it */
};

G_DEFINE_FINAL_TYPE(FwListingArea, fw_listing_area, ADW_TYPE_BIN)

/* Scrolling */

static double
page_height(FwListingArea *self)
{
  return gtk_widget_get_height(GTK_WIDGET(self->canvas)) - FW_LISTING_HEADING;
}

/* A row next to the page is scrolled in, as the arrow keys need. One further away is centred. */
static void
reveal(FwListingArea *self, guint instruction)
{
  double top = (double)instruction * FW_LISTING_ROW;
  double offset = top - gtk_adjustment_get_value(self->scroll);
  double page = page_height(self);

  if (offset >= -FW_LISTING_ROW && offset <= page)
    gtk_adjustment_clamp_page(self->scroll, top, top + FW_LISTING_ROW);
  else
    gtk_adjustment_set_value(self->scroll, top - (page - FW_LISTING_ROW) / 2);
}

/* Follows a change of the size, the listing or the mark. */
static void
update(FwListingArea *self)
{
  double page = page_height(self);
  double total;

  fw_canvas_repaint(self->canvas);
  if (!self->listing || page <= 0)
    return;
  total = MAX((double)self->listing->instructions->len * FW_LISTING_ROW, page);
  gtk_adjustment_configure(self->scroll, gtk_adjustment_get_value(self->scroll), 0, total,
                           FW_LISTING_ROW, page, page);
  if (self->must_reveal && self->mark.instruction != FW_NO_INSTRUCTION)
    reveal(self, self->mark.instruction);
  self->must_reveal = FALSE;

  /* Hiding the scrollbar would change the layout, and this may run during one. */
  gtk_widget_set_opacity(GTK_WIDGET(self->scrollbar), total > page ? 1 : 0);
  gtk_widget_set_can_target(GTK_WIDGET(self->scrollbar), total > page);
}

static void
on_scrolled(FwListingArea *self)
{
  fw_canvas_repaint(self->canvas);
}

static gboolean
on_wheel(FwListingArea *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  double pixels = dy;

  if (gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL)
    pixels = dy * ROWS_PER_WHEEL_STEP * FW_LISTING_ROW;
  gtk_adjustment_set_value(self->scroll, gtk_adjustment_get_value(self->scroll) + pixels);
  return GDK_EVENT_STOP;
}

static void
forget_listing(FwListingArea *self)
{
  g_clear_pointer(&self->arrows, g_array_unref);
  g_clear_pointer(&self->listing, fw_listing_unref);
}

void
fw_listing_area_show(FwListingArea *self, FwListing *listing, FwCodeMark mark)
{
  if (listing != self->listing) {
    if (self->listing && self->listing->symbol != listing->symbol)
      gtk_adjustment_set_value(self->scroll, 0);
    forget_listing(self);
    self->listing = fw_listing_ref(listing);
    self->arrows = fw_listing_arrows(listing);
  }
  self->mark = mark;
  self->must_reveal = TRUE;
  update(self);
}

/* Choosing */

/* The painted boxes are not asked, because the second press of a double click can come before the
 * frame that the first has asked for. */
static guint
instruction_at(FwListingArea *self, double y)
{
  double row = (y - FW_LISTING_HEADING + gtk_adjustment_get_value(self->scroll)) / FW_LISTING_ROW;

  if (!self->listing || y < FW_LISTING_HEADING || row >= self->listing->instructions->len)
    return FW_NO_INSTRUCTION;
  return (guint)row;
}

static double
top_of_mark(FwListingArea *self)
{
  return FW_LISTING_HEADING + (double)self->mark.instruction * FW_LISTING_ROW -
         gtk_adjustment_get_value(self->scroll);
}

static void
on_pressed(FwListingArea *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  guint instruction = instruction_at(self, y);

  if (instruction == FW_NO_INSTRUCTION)
    return;
  g_signal_emit_by_name(self, "chosen", instruction);
  if (gtk_gesture_single_get_current_button(gesture) == GDK_BUTTON_SECONDARY)
    g_signal_emit_by_name(self, "menu", x, y);
  else if (n_presses == 2)
    g_signal_emit_by_name(self, "activated", instruction);
}

/* Without a marked instruction, this starts from the first row in sight. */
static void
move_by(FwListingArea *self, gint64 n_rows)
{
  gint64 last = (gint64)self->listing->instructions->len - 1;
  gint64 from = self->mark.instruction;

  if (from == FW_NO_INSTRUCTION)
    from = (gint64)(gtk_adjustment_get_value(self->scroll) / FW_LISTING_ROW);
  if (last >= 0)
    g_signal_emit_by_name(self, "chosen", (guint)CLAMP(from + n_rows, 0, last));
}

static gint64
rows_of_key(FwListingArea *self, guint key)
{
  gint64 page = MAX((gint64)(page_height(self) / FW_LISTING_ROW), 1);

  switch (key) {
  case GDK_KEY_Up:
    return -1;
  case GDK_KEY_Down:
    return 1;
  case GDK_KEY_Page_Up:
    return -page;
  case GDK_KEY_Page_Down:
    return page;
  case GDK_KEY_Home:
    return -G_MAXINT;
  case GDK_KEY_End:
    return G_MAXINT;
  default:
    return 0;
  }
}

static gboolean
on_key(FwListingArea *self, guint key, guint code, GdkModifierType modifiers)
{
  gboolean is_menu_key = key == GDK_KEY_Menu || (key == GDK_KEY_F10 && modifiers & GDK_SHIFT_MASK);

  if (!self->listing || (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return FALSE;
  if (rows_of_key(self, key) != 0) {
    move_by(self, rows_of_key(self, key));
    return TRUE;
  }
  if (self->mark.instruction == FW_NO_INSTRUCTION)
    return FALSE;
  if (is_menu_key) {
    reveal(self, self->mark.instruction);
    g_signal_emit_by_name(self, "menu", 0.0, top_of_mark(self) + FW_LISTING_ROW);
    return TRUE;
  }
  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) {
    g_signal_emit_by_name(self, "activated", self->mark.instruction);
    return TRUE;
  }
  return FALSE;
}

/* Painting */

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  FwListingArea *self = owner;
  FwListingLayout layout = {
      .listing = self->listing,
      .arrows = self->arrows,
      .mark = self->mark,
      .scroll = gtk_adjustment_get_value(self->scroll),
  };

  if (self->listing)
    fw_listing_paint(&layout, pen, width, height);
}

static char *
explain(gpointer owner, guint32 instruction)
{
  return fw_mark_explain_instruction(FW_LISTING_AREA(owner)->listing, instruction);
}

static void
paint_cursor(gpointer owner, FwPen *pen, double width, double height)
{
  FwListingArea *self = owner;

  if (gtk_widget_has_visible_focus(GTK_WIDGET(self->canvas)))
    fw_pen_outline(pen, pen->accent, fw_canvas_box_of(self->canvas, self->mark.instruction));
}

static void
finalize(GObject *object)
{
  forget_listing(FW_LISTING_AREA(object));
  G_OBJECT_CLASS(fw_listing_area_parent_class)->finalize(object);
}

static void
fw_listing_area_class_init(FwListingAreaClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_signal_new("chosen", FW_TYPE_LISTING_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               1, G_TYPE_UINT);
  g_signal_new("activated", FW_TYPE_LISTING_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_UINT);
  g_signal_new("menu", FW_TYPE_LISTING_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
               G_TYPE_DOUBLE, G_TYPE_DOUBLE);

  g_type_ensure(FW_TYPE_CANVAS);
  FW_TEMPLATE("code/listing-area.ui");
  FW_CHILD(FwListingArea, canvas);
  FW_CHILD(FwListingArea, scrollbar);
  FW_CHILD(FwListingArea, scroll);
  FW_CALLBACK(gtk_widget_queue_draw);
  FW_CALLBACK(update);
  FW_CALLBACK(on_scrolled);
  FW_CALLBACK(on_wheel);
  FW_CALLBACK(on_pressed);
  FW_CALLBACK(on_key);
}

static void
fw_listing_area_init(FwListingArea *self)
{
  static const FwPainter painter = {.paint = paint, .explain = explain, .overlay = paint_cursor};

  gtk_widget_init_template(GTK_WIDGET(self));
  fw_canvas_set_painter(self->canvas, &painter, self);
}
