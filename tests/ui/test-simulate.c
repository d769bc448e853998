/* The ways from the window to simulated cache levels. The real program is driven by keys and the
 * mouse, and judged by its sessions. What it says is read from a window in this process. */
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "ui/record/memory-group.h"
#include "ui/record/record-dialog.h"

#include <signal.h>

#define SESSIONS ".cache/flamewatch/*.flamewatch"
/* The button at the end of the memory page's status line. */
#define CLICK_OFFER "xdotool mousemove 1110 762 click 1"
/* It appends its folder and its argument to the file "runs". */
#define WITNESS "sh -c 'echo \"${PWD##*/}|$1\" >>../runs; flamewatch-demo whole 3000' - 'two words'"

static Job
open_window(const char *file, const char *title)
{
  Job window = start("env G_DEBUG=fatal-warnings flamewatch %s", file);

  desktop_await(title);
  return window;
}

static void
close_window(Job *window)
{
  g_assert_cmpint(finish(window, SIGKILL), ==, 128 + SIGKILL);
  shell("rm -f .cache/flamewatch/* runs");
}

/* A slow window may not show the button yet, so this tries until the command @has_worked succeeds.
 */
static void
click_offer(const char *has_worked)
{
  wait_until("%s || { xdotool key alt+8; sleep 1; " CLICK_OFFER "; sleep 2; %s; }", has_worked,
             has_worked);
}

/* Waits until the window shows a simulation, and returns its session. */
static const char *
await_simulation(void)
{
  wait_until("[ $(ls " SESSIONS " | wc -l) = 1 ] && flamewatch-cli report " SESSIONS
             " --format csv | grep -q ^simulated");
  desktop_await(RUN_TITLE);
  return shell("ls " SESSIONS);
}

/* In the record dialog, with the focus on the command. */
static void
choose_simulated(void)
{
  shell("xdotool key alt+d; " PAUSE "; xdotool key End Return; " PAUSE);
}

static void
test_dialog(void)
{
  const char *session;
  Job window;

  g_setenv("GSETTINGS_BACKEND", "keyfile", TRUE);
  window = open_window("", "Flamewatch");
  shell("xdotool key ctrl+r");
  desktop_await("New Recording");
  shell("xdotool type 'flamewatch-demo whole 1000'");
  choose_simulated();
  shell("xdotool key alt+s type '16k, 128 KiB,2m'; xdotool key Return");
  await_simulation();
  close_window(&window);

  /* The source and the sizes are remembered. */
  window = open_window("", "Flamewatch");
  shell("xdotool key ctrl+shift+r");
  session = await_simulation();
  assert_matches(shell("flamewatch-cli report %s", session), "*L1 16 KiB, L2 128 KiB, L3 2 MiB*");
  close_window(&window);
  g_setenv("GSETTINGS_BACKEND", "memory", TRUE);
}

static gint64
percent_of_loads(const char *session, const char *function, const char *condition)
{
  return sql_number(
      session, "SELECT 100 * sum(period * (%s)) / sum(period) FROM samples WHERE symbol = '%s'",
      condition, function);
}

static void
test_demo(void)
{
  const char *session;
  Job window;

  if (skip_unless_root())
    return;
  window = open_window("", "Flamewatch");
  shell("xdotool key alt+d");
  desktop_await(RUN_TITLE);
  shell("rm " SESSIONS);
  click_offer("ls " SESSIONS);
  session = await_simulation();

  /* Seven of a line's eight customers are in L1, and the next line is prefetched from L2. */
  g_assert_cmpint(percent_of_loads(session, "find_customer", "mem_lvl = 'l1'"), >=, 80);
  g_assert_cmpint(percent_of_loads(session, "find_customer", "mem_lvl = 'l2' AND prefetched"), >=,
                  8);
  /* A part of the ledger is twice as large as L2, and the catalog eight times as large as L3. */
  g_assert_cmpint(percent_of_loads(session, "audit_part", "mem_lvl = 'l2'"), >=, 20);
  g_assert_cmpint(percent_of_loads(session, "audit_part", "mem_lvl = 'l3'"), >=, 20);
  g_assert_cmpint(percent_of_loads(session, "price_basket", "mem_lvl = 'ram'"), >=, 70);
  close_window(&window);
}

static void
test_command_from_file(void)
{
  Job window;

  if (skip_unless_root())
    return;
  shell("mkdir 'a b' && flamewatch-cli record -o file --mem=faults --cwd 'a b' -- %s", WITNESS);
  window = open_window("file", "file – Flamewatch");
  click_offer("xdotool getactivewindow getwindowname | grep -qx 'New Recording'");
  desktop_await("New Recording");
  shell("xdotool key Escape");
  desktop_await("file – Flamewatch");

  /* The declined command is gone, so Record Again has none, and asks for one. */
  shell("xdotool key ctrl+shift+r");
  desktop_await("New Recording");
  shell("xdotool key Escape");
  desktop_await("file – Flamewatch");
  g_assert_cmpstr(shell("cat runs"), ==, "a b|two words");

  shell(CLICK_OFFER);
  desktop_await("New Recording");
  shell("xdotool key alt+r");
  await_simulation();
  g_assert_cmpstr(shell("cat runs"), ==, "a b|two words\na b|two words");
  close_window(&window);
}

/* A command that ignores Stop can still print, even after the window is gone. */
static void
test_command_outlives_window(void)
{
  Job window = open_window("", "Flamewatch");

  shell("printf '%%s\\n' 'trap \"\" TERM; touch ready; for i in $(seq 600); do [ -e go ] && break; "
        "sleep 0.1; done; echo more; touch survived' >stubborn");
  shell("xdotool key ctrl+r");
  desktop_await("New Recording");
  shell("xdotool type 'sh stubborn'");
  choose_simulated();
  shell("xdotool key alt+r");
  wait_until("test -e ready");
  desktop_await("Recording – Flamewatch");
  shell("xdotool mousemove 45 28 click 1");
  desktop_await("The Command Still Runs");
  close_window(&window);
  shell("touch go");
  wait_until("test -e survived");
}

static FwRecordDialog *
press_offer(FwWindow *window)
{
  GListModel *windows = gtk_window_get_toplevels();
  FwRecordDialog *dialog;

  gtk_widget_activate_action(GTK_WIDGET(window), "win.simulate", NULL);
  /* The dialog is the newest window. GTK keeps it alive without our reference. */
  dialog = g_list_model_get_item(windows, g_list_model_get_n_items(windows) - 1);
  g_object_unref(dialog);
  return dialog;
}

/* Shows the levels of a session that has none, and whose command is the SQL expression @command. */
static FwWindow *
show_levels(const char *command)
{
  FwWindow *window;

  /* No sooner, or GTK would ask the windows that the other tests have killed for their selections,
   * and leak the requests. */
  adw_init();
  window = drive_new_window();
  shell("cp " SOURCE_ROOT "/tests/session/formats/1/combined.flamewatch s && sqlite3 s \"DELETE "
        "FROM meta WHERE key = 'command'; INSERT INTO meta SELECT 'command', %s AS v WHERE v "
        "NOTNULL\"",
        command);
  fw_window_open(window, "s");
  drive_settle(window);
  gtk_widget_activate_action(drive_find(window, FW_TYPE_SESSION_PAGE), "session.view", "s",
                             "levels");
  return window;
}

static void
test_refusals(void)
{
  FwWindow *window = show_levels("NULL");
  FwRecordDialog *dialog;
  GtkEditable *caches;

  drive_assert_says(window, "*No Cache Levels*cannot tell*has no command*Simulate a Command…*");
  dialog = press_offer(window);
  drive_assert_says(dialog, "*no password*many times slower*");
  caches = fw_memory_group_get_caches(drive_find(dialog, FW_TYPE_MEMORY_GROUP));
  gtk_editable_set_text(caches, "32K,<b>");
  drive_assert_says(dialog, "*“32K,<b>” is not three cache sizes*");
  gtk_editable_set_text(caches, "48k,2m,36m");
  drive_assert_says(dialog, "*L1 48 KiB, L2 2 MiB, L3 36 MiB*");

  gtk_stack_set_visible_child_name(drive_find(dialog, GTK_TYPE_STACK), "machine");
  fw_record_dialog_submit(dialog);
  drive_assert_says(dialog, "*cannot record what already runs. Choose Command*");
  gtk_window_destroy(GTK_WINDOW(window));
}

static void
test_whole_command_is_shown(void)
{
  FwWindow *window = show_levels("'true' || printf('%300s', '') || char(10) || '; <b>hidden'");

  drive_assert_says(window, "*No Cache Levels*Simulate Caches…*");
  drive_assert_says(press_offer(window), "*from the session’s file*true *\\x0a; <b>hidden\n*");
  gtk_window_destroy(GTK_WINDOW(window));

  window = show_levels("'rm ' || printf('%5000s', 'cut')");
  drive_assert_says(press_offer(window), "*too long to have been kept*");
  gtk_window_destroy(GTK_WINDOW(window));
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  /* The window in this process looks for the simulator beside this program. */
  shell("ln -sfn ../backend " BUILD_ROOT "/tests/backend");
  g_test_add_func("/simulate/dialog", test_dialog);
  g_test_add_func("/simulate/demo", test_demo);
  g_test_add_func("/simulate/command-from-file", test_command_from_file);
  g_test_add_func("/simulate/command-outlives-window", test_command_outlives_window);
  g_test_add_func("/simulate/refusals", test_refusals);
  g_test_add_func("/simulate/whole-command-is-shown", test_whole_command_is_shown);
  return support_run(NULL);
}
