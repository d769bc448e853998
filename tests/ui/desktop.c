#include "tests/ui/desktop.h"

/* Keeps the programs away from the user's desktop, settings and files. */
static void
isolate_environment(void)
{
  g_setenv("GSK_RENDERER", "cairo", TRUE);
  /* Mesa is not needed for that, and leaks. */
  g_setenv("GDK_DEBUG", "gl-disable", TRUE);
  g_setenv("GDK_BACKEND", "x11", TRUE);
  g_setenv("GTK_A11Y", "none", TRUE);
  g_setenv("GIO_USE_VFS", "local", TRUE);
  g_setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent", TRUE);
  g_setenv("GSETTINGS_BACKEND", "memory", TRUE);
  g_setenv("GSETTINGS_SCHEMA_DIR", BUILD_ROOT "/data", TRUE);

  /* Without these, the folders are under the test's own home. */
  g_unsetenv("XDG_CACHE_HOME");
  g_unsetenv("XDG_CONFIG_HOME");
  g_unsetenv("XDG_DATA_HOME");
  shell("mkdir -p $HOME/.local/share");
}

void
desktop_start(void)
{
  isolate_environment();

  /* Xvfb picks a free display, and writes its number to a file when it is ready. */
  start("Xvfb -displayfd 3 -nolisten tcp -screen 0 1200x780x24 3>display 2>/dev/null");
  wait_until("test -s display");
  g_setenv("DISPLAY", shell("echo :$(cat display)"), TRUE);

  /* Openbox uses memory that it has freed, and survives that only with GLib's own allocator. */
  start("env -u G_SLICE openbox --startup \"touch $PWD/managed\" 2>/dev/null");
  wait_until("test -e managed");
}

void
desktop_await(const char *title)
{
  wait_until("xdotool getactivewindow getwindowname | grep -qx '%s'", title);
  /* A window gets the focus before it has drawn, but takes keys only afterwards. */
  shell(PAUSE);
}

void
desktop_choose_file(const char *title, const char *name)
{
  desktop_await(title);
  shell("xdotool key ctrl+a type --delay 40 \"$PWD/%s\"; " PAUSE "; xdotool key Return", name);
}

void
desktop_record(const char *command)
{
  shell("xdotool key ctrl+r");
  desktop_await("New Recording");
  shell("xdotool key ctrl+a type '%s'; xdotool key Return", command);
}
