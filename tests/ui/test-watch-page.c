/* The Watchpoints page, on recordings of a watch that follows a pointer. */
#include "tests/support/support.h"

#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "tests/ui/input.h"
#include "ui/watch/watch-view.h"

#define RECORD "flamewatch-cli record --force -o s --watch 'conn->timeout' "

static FwWindow *window;

static GtkWidget *
open_page(void)
{
  gtk_widget_activate_action(GTK_WIDGET(window), "win.close-session", NULL);
  fw_window_open(window, "s");
  drive_settle(window);
  input_click_on(window, "Watchpoints*");
  await_that(drive_find(window, FW_TYPE_WATCH_VIEW));
  drive_settle(window);
  return drive_find(window, FW_TYPE_WATCH_VIEW);
}

static void
test_after_free(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--heap -- pointers free");
  drive_assert_says(open_page(), "*→ 2 *Its block was freed * earlier, by drop_connection*"
                                 "write_after_free*Freed By*drop_connection*");
}

static void
test_never_armed(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-- pointers");
  drive_assert_says(open_page(), "*It was never armed*No Hits*not every access could be seen*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  adw_init();
  window = drive_new_window();
  g_test_add_func("/watch-page/after-free", test_after_free);
  g_test_add_func("/watch-page/never-armed", test_never_armed);
  return support_run(NULL);
}
