/* What the window shows while it opens a large session, and other tools' files as its baseline. */
#include "tests/support/script.h"
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "ui/flame/flame-preview.h"
#include "ui/session/baseline-bar.h"

static FwWindow *window;

static FwSelection *
selection_in_sight(void)
{
  drive_settle(window);
  return fw_document_get_selection(
      fw_session_page_get_document(drive_find(window, FW_TYPE_SESSION_PAGE)));
}

static void
test_preview(void)
{
  GtkWidget *preview = NULL;

  script_session("large", (const char *[]){"3000000 a|main|f", NULL});
  fw_window_open(window, "large");
  while (!preview && !drive_find(window, FW_TYPE_SESSION_PAGE)) {
    g_main_context_iteration(NULL, TRUE);
    preview = drive_find(window, FW_TYPE_FLAME_PREVIEW);
  }
  g_assert_nonnull(preview);
  assert_matches(gtk_label_get_text(drive_find(preview, GTK_TYPE_LABEL)), "*Partial*");
  g_assert_cmpuint(selection_in_sight()->n_samples, ==, 3000000);
  g_assert_null(drive_find(window, FW_TYPE_FLAME_PREVIEW));
}

static void
test_imported_baseline(void)
{
  GtkWidget *page;

  shell("echo 'main;f 100' >old.folded && echo 'main;f 300' >new.folded");
  fw_window_open(window, "new.folded");
  drive_settle(window);
  page = drive_find(window, FW_TYPE_SESSION_PAGE);
  fw_baseline_bar_open(drive_find(page, FW_TYPE_BASELINE_BAR), "old.folded");
  g_assert_cmpuint(selection_in_sight()->baseline->cost, ==, 100);
  gtk_widget_activate_action(page, "session.view", "s", "functions");
  drive_assert_says(window, "*+200 counts*39 counts*more*run-to-run noise is unknown*");
  gtk_widget_activate_action(page, "session.view", "s", "chart");
  drive_assert_says(window, "*Folded stacks and pprof profiles never have any*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  adw_init();
  window = drive_new_window();
  g_test_add_func("/opening/preview", test_preview);
  g_test_add_func("/opening/imported-baseline", test_imported_baseline);
  return support_run(NULL);
}
