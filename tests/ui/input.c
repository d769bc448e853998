#include "tests/ui/input.h"

#include "tests/ui/drive.h"

#define PATIENCE_US (60 * G_USEC_PER_SEC)
#define IDLE_US 2000

void
input_take_turn(gint64 since, const char *where, const char *condition)
{
  if (g_get_monotonic_time() - since > PATIENCE_US)
    g_error("%s: waited in vain for %s", where, condition);
  if (!g_main_context_iteration(NULL, FALSE))
    g_usleep(IDLE_US);
}

static GtkWindow *
find_window(const char *title)
{
  g_autoptr(GList) windows = gtk_window_list_toplevels();

  for (GList *item = windows; item; item = item->next) {
    if (g_strcmp0(gtk_window_get_title(item->data), title) == 0 && gtk_window_is_active(item->data))
      return item->data;
  }
  return NULL;
}

GtkWindow *
input_await_window(const char *title)
{
  await_that(find_window(title));
  drive_settle(find_window(title));
  return find_window(title);
}

static gboolean
has_size(GtkWidget *window, int width, int height)
{
  GdkSurface *surface = gtk_native_get_surface(GTK_NATIVE(window));

  return gdk_surface_get_width(surface) == width && gdk_surface_get_height(surface) == height;
}

void
input_resize(gpointer window, int width, int height)
{
  await_that(gtk_window_is_active(window));
  gtk_window_unmaximize(window);
  await_that(!gtk_window_is_maximized(window));
  /* The window manager gives the focus before it says which window is active. */
  wait_until("xdotool getactivewindow windowsize %d %d windowmove 0 0", width, height);
  await_that(has_size(window, width, height));
  drive_settle(window);
}

static gboolean
fits(const char *text, const char *glob)
{
  return text && g_pattern_match_simple(glob, text);
}

GtkWidget *
input_find(gpointer root, const char *glob)
{
  if (!gtk_widget_get_mapped(root))
    return NULL;
  if (fits(gtk_widget_get_tooltip_text(root), glob) ||
      (GTK_IS_LABEL(root) && fits(gtk_label_get_text(root), glob)))
    return root;

  for (GtkWidget *child = gtk_widget_get_first_child(root); child;
       child = gtk_widget_get_next_sibling(child)) {
    GtkWidget *found = input_find(child, glob);

    if (found)
      return found;
  }
  return NULL;
}

graphene_rect_t
input_bounds(gpointer widget)
{
  GtkRoot *window = gtk_widget_get_root(widget);
  graphene_rect_t bounds;

  drive_settle(window);
  g_assert_true(gtk_widget_compute_bounds(widget, GTK_WIDGET(window), &bounds));
  return bounds;
}

gboolean
input_is_in_sight(gpointer widget)
{
  GtkWidget *scroller = gtk_widget_get_ancestor(widget, GTK_TYPE_SCROLLED_WINDOW);
  graphene_rect_t inner = input_bounds(widget);
  graphene_rect_t outer = input_bounds(scroller ? scroller : (gpointer)gtk_widget_get_root(widget));

  return graphene_rect_contains_rect(&outer, &inner);
}

void
input_point(gpointer widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native(widget);
  GdkSurface *surface = gtk_native_get_surface(native);
  graphene_rect_t bounds;
  double native_x, native_y;

  g_assert_true(gtk_widget_compute_bounds(widget, GTK_WIDGET(native), &bounds));
  gtk_native_get_surface_transform(native, &native_x, &native_y);
  x += native_x + bounds.origin.x;
  y += native_y + bounds.origin.y;
  for (; GDK_IS_POPUP(surface); surface = gdk_popup_get_parent(GDK_POPUP(surface))) {
    x += gdk_popup_get_position_x(GDK_POPUP(surface));
    y += gdk_popup_get_position_y(GDK_POPUP(surface));
  }
  shell("xdotool getactivewindow mousemove --window %%1 %d %d", (int)x, (int)y);
}

void
input_click(gpointer widget, int button)
{
  graphene_rect_t bounds;

  drive_settle(gtk_widget_get_native(widget));
  g_assert_true(gtk_widget_compute_bounds(widget, widget, &bounds));
  input_point(widget, bounds.size.width / 2, bounds.size.height / 2);
  shell("xdotool click --delay 0 %d", button);
}

void
input_click_on(gpointer root, const char *glob)
{
  drive_settle(root);
  await_that(input_find(root, glob));
  input_click(input_find(root, glob), GDK_BUTTON_PRIMARY);
}

void
input_press(const char *keys)
{
  shell("xdotool key %s", keys);
}
