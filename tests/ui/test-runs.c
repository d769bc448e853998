/* Earlier runs: which of them stay, which one a session is compared with, and their list in the
 * window, which is driven by real pointer and key events. */
#include "tests/support/script.h"
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "tests/ui/input.h"
#include "ui/runs/run-list.h"
#include "ui/runs/runs.h"

#define CACHE ".cache/flamewatch"

static FwWindow *window;

static const char *
path_of(int second)
{
  return shell("echo $HOME/" CACHE "/recording-%d.flamewatch", second);
}

/* A run is known by the second at which it was made, which is also its number of samples. */
static const char *
forge_run(int second, const char *target)
{
  const char *path = path_of(second);
  g_autofree char *samples = g_strdup_printf("%d a|main|f", second);

  script_session(path, (const char *[]){samples, NULL});
  sql(path,
      "DELETE FROM meta WHERE key = 'state'; INSERT INTO meta VALUES ('state', 'complete'), "
      "('target', '%s'), ('date', '2020-01-01T00:00:%02dZ')",
      target, second);
  shell("touch -d @%d %s", second, path);
  return path;
}

static void
start_afresh(void)
{
  gtk_widget_activate_action(GTK_WIDGET(window), "win.close-session", NULL);
  shell("rm -rf " CACHE "; mkdir -p " CACHE);
}

static const char *
list_seconds(void)
{
  return shell("cd " CACHE " && echo $(ls | tr -dc '0-9\\n')");
}

static void
test_limits(void)
{
  fw_autofd int hold = -1;
  gint64 bytes;

  start_afresh();
  for (int second = 1; second <= 7; second++)
    forge_run(second, "prog");
  bytes = shell_number("stat -c %%s %s", path_of(1));
  shell("echo 'of a later release' >%s", path_of(0));
  hold = fw_run_hold(path_of(1));

  fw_runs_trim(7, 5 * bytes);
  g_assert_cmpstr(list_seconds(), ==, "0 1 2 3 4 5 6 7");
  fw_runs_trim(5, 5 * bytes);
  g_assert_cmpstr(list_seconds(), ==, "0 1 3 4 5 6 7");

  /* A large run goes alone, unless it is one of the last two. */
  shell("truncate -s 10M %s %s; touch -d @5 %s", path_of(5), path_of(7), path_of(5));
  fw_runs_trim(7, 3 * bytes);
  g_assert_cmpstr(list_seconds(), ==, "0 1 3 4 6 7");

  fw_close(&hold);
  fw_runs_trim(7, 0);
  g_assert_cmpstr(list_seconds(), ==, "0 6 7");
}

/* The run that the newest is compared with. */
static const char *
find_previous(void)
{
  g_autoptr(GPtrArray) runs = fw_runs_list();
  const FwRun *previous = fw_runs_find_previous(runs, ((FwRun *)runs->pdata[0])->heading);

  return previous ? g_intern_string(previous->path) : NULL;
}

static void
test_previous(void)
{
  start_afresh();
  forge_run(9, "prog");
  g_assert_null(find_previous());
  forge_run(5, "other");
  g_assert_cmpstr(find_previous(), ==, path_of(5));
  forge_run(1, "prog");
  forge_run(2, "prog");
  g_assert_cmpstr(find_previous(), ==, path_of(2));

  sql(forge_run(3, "prog"), "UPDATE meta SET value = 'recording' WHERE key = 'state'");
  sql(forge_run(4, "prog"), "UPDATE event SET name = 'cycles'");
  shell("touch -d @3 %s; touch -d @4 %s", path_of(3), path_of(4));
  g_assert_cmpstr(find_previous(), ==, path_of(2));
}

static FwDocument *
document_in_sight(void)
{
  FwSessionPage *page = drive_find(window, FW_TYPE_SESSION_PAGE);

  return page ? fw_session_page_get_document(page) : NULL;
}

static gboolean
shows(const char *path)
{
  return document_in_sight() && strcmp(fw_document_get_path(document_in_sight()), path) == 0;
}

static guint
count_baseline(void)
{
  const FwSelection *baseline = fw_document_get_selection(document_in_sight())->baseline;

  return baseline ? baseline->n_samples : 0;
}

/* Opens the list, and clicks a button of the run of @target. */
static void
click_in_list(const char *target, const char *button)
{
  input_click_on(window, "Runs");
  await_that(drive_find(window, FW_TYPE_RUN_LIST));
  input_click_on(input_find(drive_find(window, FW_TYPE_RUN_LIST), target), button);
}

static void
test_list(void)
{
  const char *newest;

  start_afresh();
  forge_run(1, "first <b>_&");
  forge_run(2, "second");
  newest = forge_run(3, "third");

  input_press("ctrl+h");
  await_that(input_find(window, "3 runs take *"));
  drive_settle(window);
  input_press("Return");
  await_that(shows(newest));
  g_assert_true(fw_run_is_held(newest));

  input_click_on(window, "Compare");
  await_that(count_baseline() == 2);
  g_assert_null(input_find(window, "*recording-*"));
  click_in_list("first <b>_&", "Compare With This Run");
  await_that(count_baseline() == 1);

  click_in_list("second", "Remove This Run");
  input_click_on(input_await_window("Remove the Run?"), "Remove");
  await_that(input_find(window, "Compare With the Last Run*first*"));
  g_assert_cmpstr(list_seconds(), ==, "1 3");

  await_that(gtk_window_is_active(GTK_WINDOW(window)));
  click_in_list("first <b>_&", "Run of *");
  await_that(!fw_run_is_held(newest));
  g_assert_true(shows(path_of(1)));
  g_assert_null(input_find(window, "Compare"));
  g_assert_cmpstr(list_seconds(), ==, "1 3");
}

static void
test_again_and_compare(void)
{
  g_autofree char *first = NULL;
  guint n_first;

  if (skip_unless_root())
    return;
  start_afresh();
  input_press("ctrl+r");
  input_await_window("New Recording");
  shell("xdotool type 'split 100'; xdotool key Return");
  await_that(document_in_sight() && gtk_window_is_active(GTK_WINDOW(window)));
  first = g_strdup(fw_document_get_path(document_in_sight()));
  n_first = fw_document_get_selection(document_in_sight())->n_samples;
  g_assert_cmpuint(n_first, >, 0);
  fw_go_to(drive_find(window, FW_TYPE_SESSION_PAGE), &(FwPlace){.view = "functions"});

  input_click_on(window, "Record Again*split 100");
  await_that(document_in_sight() && !shows(first));
  input_click_on(window, "Compare");
  await_that(count_baseline() == n_first);
  g_assert_cmpstr(fw_document_get_place(document_in_sight())->view, ==, "functions");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  /* The window in this process looks for the helper beside this program. */
  shell("ln -sf ../flamewatch-helper " BUILD_ROOT "/tests/");
  adw_init();
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
  window = drive_new_window();
  input_resize(window, 800, 600);

  g_test_add_func("/runs/limits", test_limits);
  g_test_add_func("/runs/previous", test_previous);
  g_test_add_func("/runs/list", test_list);
  g_test_add_func("/runs/again-and-compare", test_again_and_compare);
  return support_run(NULL);
}
