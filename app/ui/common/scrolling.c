#include "ui/common/scrolling.h"

/* A widget that has just been added has no place until the next frame is laid out. So a change of
 * focus is only noted, and the scrolling happens after that frame. */

#define FOLLOWER_KEY "fw-follower"

typedef struct {
  GtkScrolledWindow *scroller; /* owns this struct */
  int margin;

  /* These are NULL while the scroller is out of sight. */
  GtkRoot *window;
  GdkFrameClock *clock;

  gboolean has_new_focus;
} Follower;

static gboolean
is_button_pressed(GtkNative *native)
{
  GdkSurface *surface = gtk_native_get_surface(native);
  GdkSeat *seat = gdk_display_get_default_seat(gdk_surface_get_display(surface));
  GdkDevice *pointer = seat ? gdk_seat_get_pointer(seat) : NULL;
  GdkModifierType modifiers = 0;

  if (pointer)
    gdk_surface_get_device_position(surface, pointer, NULL, NULL, &modifiers);
  return (modifiers & GDK_BUTTON1_MASK) != 0;
}

static void
on_painted(Follower *self)
{
  GtkWidget *viewport = gtk_scrolled_window_get_child(self->scroller);
  GtkAdjustment *position = gtk_scrolled_window_get_vadjustment(self->scroller);
  GtkWidget *focus = gtk_root_get_focus(self->window);
  graphene_rect_t bounds;
  double top, margin;

  if (!self->has_new_focus)
    return;
  self->has_new_focus = FALSE;
  if (!focus || !gtk_widget_is_ancestor(focus, viewport) ||
      gtk_widget_get_native(focus) != gtk_widget_get_native(viewport))
    return;

  /* The focus of an entry is on the text inside its frame. */
  if (GTK_IS_TEXT(focus))
    focus = gtk_widget_get_parent(focus);
  if (!gtk_widget_compute_bounds(focus, viewport, &bounds))
    return;

  /* What is wholly in sight stays where it is. */
  if (bounds.origin.y >= 0 &&
      bounds.origin.y + bounds.size.height <= gtk_adjustment_get_page_size(position))
    return;
  top = gtk_adjustment_get_value(position) + bounds.origin.y;
  margin = (gtk_adjustment_get_page_size(position) - bounds.size.height) / 2;
  margin = CLAMP(margin, 0, self->margin);
  gtk_adjustment_clamp_page(position, top - margin, top + bounds.size.height + margin);
}

static void
on_focus(Follower *self)
{
  GtkWidget *focus = gtk_root_get_focus(self->window);

  self->has_new_focus = focus && gtk_widget_is_ancestor(focus, GTK_WIDGET(self->scroller)) &&
                        !is_button_pressed(GTK_NATIVE(self->window));
  if (self->has_new_focus)
    gdk_frame_clock_request_phase(self->clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
}

static void
on_map(Follower *self)
{
  self->window = gtk_widget_get_root(GTK_WIDGET(self->scroller));
  self->clock = g_object_ref(gtk_widget_get_frame_clock(GTK_WIDGET(self->scroller)));
  g_signal_connect_swapped(self->window, "notify::focus-widget", G_CALLBACK(on_focus), self);
  g_signal_connect_swapped(self->clock, "after-paint", G_CALLBACK(on_painted), self);
  on_focus(self);
}

static void
on_unmap(Follower *self)
{
  g_signal_handlers_disconnect_by_data(self->window, self);
  g_signal_handlers_disconnect_by_data(self->clock, self);
  self->window = NULL;
  g_clear_object(&self->clock);
}

void
fw_scroller_follow_focus(GtkScrolledWindow *scroller, int margin)
{
  Follower *self = g_new(Follower, 1);

  *self = (Follower){.scroller = scroller, .margin = margin};
  g_object_set_data_full(G_OBJECT(scroller), FOLLOWER_KEY, self, g_free);
  gtk_viewport_set_scroll_to_focus(GTK_VIEWPORT(gtk_scrolled_window_get_child(scroller)), FALSE);
  g_signal_connect_swapped(scroller, "map", G_CALLBACK(on_map), self);
  g_signal_connect_swapped(scroller, "unmap", G_CALLBACK(on_unmap), self);
}

void
fw_scroller_go_to_top(GtkScrolledWindow *scroller)
{
  Follower *self = g_object_get_data(G_OBJECT(scroller), FOLLOWER_KEY);

  self->has_new_focus = FALSE;
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(scroller), 0);
}

void
fw_spin_button_ignore_wheel(GtkSpinButton *button)
{
  g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(GTK_WIDGET(button));

  for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
    g_autoptr(GtkEventController) controller = g_list_model_get_item(controllers, i);

    if (GTK_IS_EVENT_CONTROLLER_SCROLL(controller))
      gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_NONE);
  }
}

#define AFTER_RESIZE_KEY "fw-after-resize"

typedef struct {
  void (*func)(gpointer owner);
  gpointer owner;
} AfterResize;

static gboolean
call_after_resize(gpointer scroller)
{
  const AfterResize *after = g_object_get_data(scroller, AFTER_RESIZE_KEY);

  /* One that is out of sight may have outlived its owner. */
  if (gtk_widget_get_mapped(scroller))
    after->func(after->owner);
  return G_SOURCE_REMOVE;
}

static void
on_resized(GtkScrolledWindow *scroller)
{
  g_idle_add_full(G_PRIORITY_HIGH_IDLE, call_after_resize, g_object_ref(scroller), g_object_unref);
}

void
fw_scroller_after_resize(GtkScrolledWindow *scroller, void (*func)(gpointer owner), gpointer owner)
{
  AfterResize *after = g_new(AfterResize, 1);

  *after = (AfterResize){.func = func, .owner = owner};
  g_object_set_data_full(G_OBJECT(scroller), AFTER_RESIZE_KEY, after, g_free);
  g_signal_connect_object(gtk_scrolled_window_get_vadjustment(scroller), "changed",
                          G_CALLBACK(on_resized), scroller, G_CONNECT_SWAPPED);
}
