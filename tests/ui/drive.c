#include "tests/ui/drive.h"

FwWindow *
drive_new_window(void)
{
  FwWindow *window;

  /* The first application becomes the default one, and stays until the program ends. */
  if (!g_application_get_default()) {
    AdwApplication *application = adw_application_new(FW_APP_ID, G_APPLICATION_NON_UNIQUE);

    g_assert_true(g_application_register(G_APPLICATION(application), NULL, NULL));
  }
  window = g_object_new(FW_TYPE_WINDOW, "application", g_application_get_default(), NULL);
  gtk_window_present(GTK_WINDOW(window));
  return window;
}

static void
on_painted(gboolean *was_painted)
{
  *was_painted = TRUE;
}

void
drive_settle(gpointer window)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock(window);
  gboolean was_painted;
  gulong handler =
      g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(on_painted), &was_painted);

  /* A frame may bring a view into sight, which starts more work. */
  do {
    while (fw_work_count() > 0)
      g_main_context_iteration(NULL, TRUE);
    gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
    was_painted = FALSE;
    while (!was_painted)
      g_main_context_iteration(NULL, TRUE);
  } while (fw_work_count() > 0);
  g_signal_handler_disconnect(clock, handler);
}

gpointer
drive_find(gpointer root, GType type)
{
  if (G_TYPE_CHECK_INSTANCE_TYPE(root, type))
    return root;

  for (GtkWidget *child = gtk_widget_get_first_child(root); child;
       child = gtk_widget_get_next_sibling(child)) {
    gpointer found = gtk_widget_get_mapped(child) ? drive_find(child, type) : NULL;

    if (found)
      return found;
  }
  return NULL;
}

static void
append_labels(GtkWidget *widget, GString *text)
{
  if (!gtk_widget_get_mapped(widget))
    return;
  if (GTK_IS_LABEL(widget))
    g_string_append_printf(text, "%s\n", gtk_label_get_text(GTK_LABEL(widget)));
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child))
    append_labels(child, text);
}

void
drive_assert_says(gpointer window, const char *glob)
{
  g_autoptr(GString) text = g_string_new(NULL);

  drive_settle(window);
  append_labels(window, text);
  if (!g_pattern_match_simple(glob, text->str))
    g_error("“%s” does not fit “%s”", text->str, glob);
}
