/* The real program in a real window, driven by keys and the mouse, and judged by its files and
 * pixels. */
#include "tests/import/forge.h"
#include "tests/support/script.h"
#include "tests/ui/desktop.h"

#include <signal.h>

static Job
open_window(const char *file, const char *title)
{
  Job window = start("env G_DEBUG=fatal-warnings flamewatch %s", file);

  desktop_await(title);
  return window;
}

/* A command that measures the widest box of a program's own code, in percent of the width beside
 * the sidebar. Such boxes are orange. It takes a screenshot, turns orange pixels white and all
 * others black, averages each row into one pixel, and prints the brightest. */
#define MEASURE_ORANGE                                                                             \
  "import -window root ppm:- | convert - -chop 88x0 -sample 200x780! "                             \
  "-fx 'r > 0.98 && g > 0.6 && g < 0.77 && b < 0.5' -scale 1x780! "                                \
  "-format '%[fx:round(100 * maxima)]' info:"

/* Waits until the widest orange row covers between @least and @most percent of the screen. */
static void
await_orange(int least, int most)
{
  wait_until("n=$(%s); [ $n -ge %d ] && [ $n -le %d ]", MEASURE_ORANGE, least, most);
}

static void
test_record_save_reopen(void)
{
  Job window;

  if (skip_unless_root())
    return;
  window = start(WITHOUT_LEAK_CHECK "G_DEBUG=fatal-warnings flamewatch");
  desktop_await("Flamewatch");
  await_orange(0, 5);
  desktop_record("split 1000");
  desktop_await(RUN_TITLE);
  await_orange(90, 100);

  shell("xdotool key ctrl+s");
  desktop_choose_file("Save Session", "first.flamewatch");
  desktop_await("first.flamewatch – Flamewatch");
  g_assert_cmpint(
      sql_number("first.flamewatch", "SELECT count(*) FROM samples WHERE symbol = 'heavy'"), >,
      400);
  /* The run stays, and the saved file does not depend on it. */
  shell("rm .cache/flamewatch/*.flamewatch");

  shell("xdotool key ctrl+w");
  desktop_await("Flamewatch");
  shell("xdotool key ctrl+o");
  desktop_choose_file("Open", "first.flamewatch");
  desktop_await("first.flamewatch – Flamewatch");
  await_orange(90, 100);
  shell("xdotool key ctrl+q");
  g_assert_cmpint(finish(&window, 0), ==, 0);
}

static void
test_stop_and_close(void)
{
  Job window;

  if (skip_unless_root())
    return;
  window = open_window("", "Flamewatch");

  /* After a mistake, the dialog stays open for another try. */
  desktop_record("no-such-command");
  desktop_await("New Recording");
  shell("xdotool key ctrl+a type 'split 60000'; xdotool key Return");
  desktop_await("Recording – Flamewatch");
  await_orange(85, 100);

  /* Stop ends the command too. */
  shell("xdotool key alt+s");
  desktop_await(RUN_TITLE);
  shell("! pgrep -P %d split && xdotool key ctrl+q", window.pid);

  /* The window closes without a question, and the run is kept. */
  g_assert_cmpint(finish(&window, 0), ==, 0);
  assert_matches(shell("flamewatch-cli report .cache/flamewatch/* --view functions"), "*heavy*");
  shell("rm .cache/flamewatch/*");
}

static void
test_watchpoint(void)
{
  Job window;

  if (skip_unless_root())
    return;
  window = open_window("", "Flamewatch");
  shell("xdotool key ctrl+r");
  desktop_await("New Recording");
  shell("xdotool type 'race 2 3000 store'; xdotool key alt+t; " PAUSE
        "; xdotool type shared; " PAUSE "; xdotool key Return");
  desktop_await(RUN_TITLE);
  /* Wait for the colour that marks a hit from rare code. */
  wait_until("import -window root ppm:- | convert - -crop 800x+200+0 -format %%c histogram:info: | "
             "grep -q 'E6E661610000\\|E66100'");
  g_assert_cmpint(
      sql_number(shell("ls .cache/flamewatch/*"), "SELECT kept FROM events WHERE name = 'shared'"),
      ==, 6001);
  finish(&window, SIGKILL);
  shell("rm .cache/flamewatch/*");
}

/* Only the samples of thread b are orange, so its width shows what is filtered and zoomed. */
static void
test_explore(void)
{
  Job window;

  script_session("s.flamewatch", (const char *[]){"60 a|[truncated]", "40 b|main|f", NULL});
  window = open_window("s.flamewatch", "s.flamewatch – Flamewatch");
  await_orange(37, 41);
  shell("xdotool key ctrl+l type 'time >= 50ms'; xdotool key Return");
  await_orange(76, 81);
  shell("xdotool key alt+Left");
  await_orange(37, 41);

  /* A click on one of its boxes zooms in. */
  shell("xdotool mousemove 1000 672 click 1");
  await_orange(94, 100);
  shell("xdotool key Escape");
  await_orange(37, 41);
  shell("xdotool key ctrl+q");
  g_assert_cmpint(finish(&window, 0), ==, 0);
}

/* A drag over the right end of the heatmap leaves only the functions that ran at that time. */
static void
test_heatmap(void)
{
  Job window;

  script_memory_session("m.flamewatch", 20000);
  window = open_window("m.flamewatch", "m.flamewatch – Flamewatch");
  shell("sleep 1; xdotool mousemove 1100 300 mousedown 1 mousemove 1130 340 mousemove 1170 400 "
        "mouseup 1; " PAUSE "; xdotool key alt+2 ctrl+f type rehash");
  /* Wait for enough pixels in the colour of a match to fill a row of the graph. */
  wait_until("[ $(import -window root ppm:- | convert - -format %%c histogram:info: | awk "
             "'/6F6FDCDC9E9E|#6FDC9E/ {print $1 + 0}') -gt 17000 ]");
  shell("xdotool key ctrl+q");
  g_assert_cmpint(finish(&window, 0), ==, 0);
}

static void
test_open_perf_data(void)
{
  g_autoptr(GByteArray) data = forge_new(1, PERF_ATTR_SIZE_VER0);
  Job window;

  forge_map(data, 1, 0, 0x1000, 0, "/prog");
  /* One sample in four is in the program. */
  forge_sample(data, 1, 1, 1, 0x1000);
  for (guint time = 2; time <= 4; time++)
    forge_sample(data, 1, 1, time, 0);
  forge_save(data, "perf.data");
  window = open_window("perf.data", "perf.data – Flamewatch");
  await_orange(22, 26);
  shell("xdotool key ctrl+q");
  g_assert_cmpint(finish(&window, 0), ==, 0);
  g_assert_cmpstr(shell("ls .cache/flamewatch"), ==, "");
}

/* The kernel's part is blue, and the rest orange. */
static void
test_open_folded(void)
{
  Job window;

  shell("printf 'work 1\\r\\ncopy_[k] 3\\r\\n' >stacks.txt");
  window = open_window("stacks.txt", "stacks.txt – Flamewatch");
  await_orange(22, 26);
  shell("xdotool key ctrl+q");
  g_assert_cmpint(finish(&window, 0), ==, 0);
}

static void
test_open_part(void)
{
  Job window;

  if (skip_unless_root())
    return;
  script_session("huge", (const char *[]){"100 a|main", "400000 a|[truncated]", NULL});
  window = start("unshare -m sh -c 'echo MemAvailable: 5000 kB >meminfo; "
                 "mount --bind meminfo /proc/meminfo; exec " BUILD_ROOT "/flamewatch huge'");
  desktop_await("Too Large for the Memory");
  shell("xdotool key ctrl+a type 'time < 400ms' && xdotool key Return");
  desktop_await("huge – Flamewatch");
  await_orange(22, 26);
  shell("xdotool key ctrl+q");
  g_assert_cmpint(finish(&window, 0), ==, 0);
}

/* The demo's recording shows each of the faults that need no simulation. */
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
  session = shell("ls .cache/flamewatch/*.flamewatch");
  assert_matches(shell("flamewatch-cli report %s --view lines", session), "*find_customer*");
  assert_matches(shell("flamewatch-cli report %s --view objects", session), "*ledger*");
  assert_matches(shell("flamewatch-cli report %s --view cachelines", session), "*totals.*");
  assert_matches(shell("flamewatch-cli report %s --view locks", session),
                 "*book_lock *book_sale*reconcile_books*");
  g_assert_cmpstr(sql(session, "SELECT symbol FROM samples WHERE value < 0"), ==,
                  "clear_discounts");
  finish(&window, SIGKILL);
  shell("rm .cache/flamewatch/*");
}

/* The window's size and the last recording are still known after a restart. */
static void
test_remembered(void)
{
  Job window;

  if (skip_unless_root())
    return;
  g_setenv("GSETTINGS_BACKEND", "keyfile", TRUE);
  window = open_window("", "Flamewatch");
  shell("xdotool getactivewindow windowsize 900 700");
  desktop_record("sh -c \"echo ran >>runs; split 50\"");
  desktop_await(RUN_TITLE);
  finish(&window, SIGKILL);

  window = open_window("", "Flamewatch");
  assert_matches(shell("xdotool getactivewindow getwindowgeometry"), "*900x700");
  shell("xdotool key ctrl+shift+r");
  desktop_await(RUN_TITLE);
  g_assert_cmpstr(shell("cat runs"), ==, "ran\nran");
  finish(&window, SIGKILL);
  shell("rm .cache/flamewatch/*");
  g_setenv("GSETTINGS_BACKEND", "memory", TRUE);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  g_test_add_func("/window/record-save-reopen", test_record_save_reopen);
  g_test_add_func("/window/stop-and-close", test_stop_and_close);
  g_test_add_func("/window/watchpoint", test_watchpoint);
  g_test_add_func("/window/explore", test_explore);
  g_test_add_func("/window/heatmap", test_heatmap);
  g_test_add_func("/window/open-perf-data", test_open_perf_data);
  g_test_add_func("/window/open-folded", test_open_folded);
  g_test_add_func("/window/open-part", test_open_part);
  g_test_add_func("/window/demo", test_demo);
  g_test_add_func("/window/remembered", test_remembered);
  return support_run(NULL);
}
