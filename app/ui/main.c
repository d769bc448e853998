/* flamewatch: the window. */
#include "base/signals.h"
#include "ui/window.h"

/* From "handle-local-options", this means that the program goes on, and is no exit status. */
#define KEEP_RUNNING (-1)

static FwWindow *
present_window(GApplication *app)
{
  FwWindow *window = g_object_new(FW_TYPE_WINDOW, "application", app, NULL);

  gtk_window_present(GTK_WINDOW(window));
  return window;
}

static void
on_open(GApplication *app, GFile **files, int n_files)
{
  for (int i = 0; i < n_files; i++) {
    g_autofree char *name = g_file_get_path(files[i]);

    /* A file that is not local cannot be opened, but the error should name it. */
    if (!name)
      name = g_file_get_parse_name(files[i]);
    fw_window_open(present_window(app), name);
  }
}

static void
new_window(GSimpleAction *action, GVariant *parameter, gpointer app)
{
  present_window(app);
}

static void
show_about(GSimpleAction *action, GVariant *parameter, gpointer app)
{
  adw_show_about_window(gtk_application_get_active_window(app), "application-name", "Flamewatch",
                        "application-icon", FW_APP_ID, "version", FW_VERSION, "license-type",
                        GTK_LICENSE_GPL_2_0, "translator-credits", _("translator-credits"),
                        "comments", _("A profiler for Linux that filters in the kernel"), NULL);
}

static gboolean
has_graphics_card(void)
{
  return access("/dev/dri/renderD128", F_OK) == 0 || access("/dev/nvidiactl", F_OK) == 0;
}

/* Without a graphics card, as in most virtual machines, emulated OpenGL takes several frames for
 * what cairo draws in one. The choice is set on the display and not in $GSK_RENDERER, because
 * recorded commands would inherit that. */
static void
on_startup(void)
{
  if (!g_getenv("GSK_RENDERER") && !has_graphics_card())
    g_object_set_data(G_OBJECT(gdk_display_get_default()), "gsk-renderer", "cairo");
}

static int
on_options(GApplication *app, GVariantDict *options)
{
  if (!g_variant_dict_contains(options, "version"))
    return KEEP_RUNNING;
  g_print("flamewatch %s\n", FW_VERSION);
  return 0;
}

int
main(int argc, char **argv)
{
  static const GActionEntry actions[] = {
      {.name = "new-window", .activate = new_window},
      {.name = "about", .activate = show_about},
  };
  /* Each start is a process of its own, so that a recorded command gets the working folder and the
   * environment of that start. */
  g_autoptr(AdwApplication) app =
      adw_application_new(FW_APP_ID, G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE);

  fw_signals_init();
  fw_init_locale();
  g_set_application_name("Flamewatch");
  gtk_window_set_default_icon_name(FW_APP_ID);
  g_application_set_option_context_parameter_string(G_APPLICATION(app),
                                                    _("[SESSION or PERF_DATA…]"));
  g_application_add_main_option(G_APPLICATION(app), "version", 0, 0, G_OPTION_ARG_NONE,
                                _("Print the version"), NULL);
  g_action_map_add_action_entries(G_ACTION_MAP(app), actions, G_N_ELEMENTS(actions), app);
  g_signal_connect(app, "handle-local-options", G_CALLBACK(on_options), NULL);
  g_signal_connect(app, "startup", on_startup, NULL);
  g_signal_connect(app, "activate", G_CALLBACK(present_window), NULL);
  g_signal_connect(app, "open", G_CALLBACK(on_open), NULL);
  return g_application_run(G_APPLICATION(app), argc, argv);
}
