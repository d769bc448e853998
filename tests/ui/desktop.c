#include "tests/ui/desktop.h"

void
desktop_start(void)
{
  static const char *const settings[][2] = {{"GSK_RENDERER", "cairo"},
                                            {"GTK_A11Y", "none"},
                                            {"GSETTINGS_BACKEND", "memory"},
                                            {"GDK_BACKEND", "x11"},
                                            {"DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent"},
                                            {"GIO_USE_VFS", "local"}};
  static const char *const folders[] = {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"};

  for (guint i = 0; i < G_N_ELEMENTS(settings); i++)
    g_setenv(settings[i][0], settings[i][1], TRUE);
  for (guint i = 0; i < G_N_ELEMENTS(folders); i++)
    g_unsetenv(folders[i]);
  g_setenv("GSETTINGS_SCHEMA_DIR", BUILD_ROOT "/data", TRUE);
  shell("mkdir -p $HOME/.local/share");
  start("Xvfb -displayfd 3 -nolisten tcp -screen 0 1200x780x24 3>display 2>/dev/null");
  wait_until("test -s display");
  g_setenv("DISPLAY", shell("echo :$(cat display)"), TRUE);
  /* It uses memory that it has freed, which only GLib's own allocator forgives. */
  start("env -u G_SLICE openbox --startup \"touch $PWD/managed\" 2>/dev/null");
  wait_until("test -e managed");
}

void
desktop_await(const char *title)
{
  wait_until("xdotool getactivewindow getwindowname | grep -qx '%s'", title);
  /* It has the focus before it has drawn, and takes keys only then. */
  g_usleep(400000);
}

void
desktop_choose_file(const char *title, const char *name)
{
  desktop_await(title);
  shell("xdotool key ctrl+a type --delay 40 \"$PWD/%s\"; sleep 0.5; xdotool key Return", name);
}

void
desktop_record(const char *command)
{
  shell("xdotool key ctrl+r");
  desktop_await("New Recording");
  shell("xdotool key ctrl+a type '%s'; xdotool key Return", command);
}
