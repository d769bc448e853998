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
  shell("mkdir -p .local/share");
  start("Xvfb -displayfd 3 -nolisten tcp -screen 0 1200x780x24 3>display 2>/dev/null");
  wait_until("test -s display");
  g_setenv("DISPLAY", shell("echo :$(cat display)"), TRUE);
  start("openbox --startup 'touch managed' 2>/dev/null");
  wait_until("test -e managed");
}
