/* Waits in a session, in filters and in the views of calls, alone and as a part of the wall clock.
 */
#include "tests/support/script.h"
#include "tests/support/support.h"

#include "analysis/calls/tree.h"
#include "analysis/tables/activity.h"
#include "render/flame.h"
#include "session/session.h"

#define MS 1000000ULL

/* Each thread lives for 100 ms. The rows are in the order of their ends, as in a recording. */
static const ScriptSpan spans[] = {
    {.stack = "ui|main|draw", .start = 0, .length = 10},
    {.stack = "db|serve|update", .start = 0, .length = 60},
    {.stack = "ui|main|save|lock",
     .start = 10,
     .length = 50,
     .reason = FW_WAIT_LOCK,
     .lock = "book_lock",
     .waker = "db|serve|update|unlock"},
    {.stack = "ui|main|save|lock", .start = 60, .length = 4, .reason = FW_WAIT_CPU},
    {.stack = "db|serve|flush", .start = 60, .length = 0.25, .period = 1, .reason = FW_WAIT_IO},
    {.stack = "ui|main|save", .start = 64, .length = 36},
    {.stack = "db|serve|read",
     .start = 61,
     .length = 39,
     .reason = FW_WAIT_POLL,
     .cut = FW_WAIT_UNFINISHED},
    {.stack = "pool|work|park",
     .start = 0,
     .length = 100,
     .reason = FW_WAIT_LOCK,
     .lock = "jobs",
     .cut = FW_WAIT_BEGAN_BEFORE | FW_WAIT_UNFINISHED},
    {0},
};

static FwProfile *profile;

static FwSelection *
select_in(const char *event, const char *text)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, &error);

  g_assert_no_error(error);
  return fw_selection_new(profile, filter, fw_profile_find_event(profile, event, NULL));
}

static guint64
cost_of(const char *event, const char *filter)
{
  g_autoptr(FwSelection) selection = select_in(event, filter);

  return selection->cost;
}

static void
test_sql(void)
{
  g_assert_cmpstr(sql("s", "SELECT time_ns / 1000000, tid, period, duration_ns, wait_reason, "
                           "waker_tid, data_object, addr_source, wait_cut FROM samples "
                           "WHERE event = 'waits'"),
                  ==,
                  "10|100|50000000|50000000|lock|101|book_lock|NULL|NULL\n"
                  "60|100|4000000|4000000|cpu|NULL|NULL|NULL|NULL\n"
                  "60|101|1000000|250000|io|NULL|NULL|NULL|NULL\n"
                  "61|101|39000000|39000000|poll|NULL|NULL|NULL|unfinished\n"
                  "0|102|100000000|100000000|lock|NULL|jobs|NULL|both");
  g_assert_cmpstr(sql("s", "SELECT f.symbol FROM samples JOIN stack_frames AS f "
                           "ON f.stack_id = waker_stack_id ORDER BY depth"),
                  ==, "unlock\nupdate\nserve");
}

static void
test_terms(void)
{
  g_assert_cmpuint(cost_of("waits", ""), ==, 194 * MS);
  g_assert_cmpuint(cost_of("waits", "duration > 39ms"), ==, 150 * MS);
  g_assert_cmpuint(cost_of("waits", "duration < 0.5ms"), ==, 1 * MS);
  g_assert_cmpuint(cost_of("waits", "wait_reason == io || wait_reason == CPU"), ==, 5 * MS);
  g_assert_cmpuint(cost_of("waits", "waker_tid == 101"), ==, 50 * MS);
  g_assert_cmpuint(cost_of("waits", "waker_stack == \"update\""), ==, 50 * MS);
  g_assert_cmpuint(cost_of("waits", "waker_stack == \"save\""), ==, 0);
  g_assert_cmpuint(cost_of("waits", "waker_stack != \"save\""), ==, 50 * MS);
  g_assert_cmpuint(cost_of("waits", "wait_cut == unfinished"), ==, 139 * MS);
  g_assert_cmpuint(cost_of("waits", "data_object == \"jobs\""), ==, 100 * MS);
  g_assert_cmpuint(cost_of("wall-clock", ""), ==, 300 * MS);
  g_assert_cmpuint(cost_of("wall-clock", "comm == \"ui\""), ==, 100 * MS);
}

static void
test_time_ranges(void)
{
  /* Three threads live through any range, whether their waits began in it or not. */
  g_assert_cmpuint(cost_of("wall-clock", "time in 20ms..30ms"), ==, 30 * MS);
  g_assert_cmpuint(cost_of("wall-clock", "time in 5ms..62ms"), ==, 171 * MS);
  g_assert_cmpuint(cost_of("wall-clock", "time >= 70ms"), ==, 90 * MS);
  g_assert_cmpuint(cost_of("wall-clock", "!(time in 20ms..30ms)"), ==, 270 * MS);
  g_assert_cmpuint(cost_of("waits", "time in 20ms..30ms || time in 25ms..45ms"), ==, 50 * MS);
  g_assert_cmpuint(cost_of("waits", "time < 20ms && tid == 100 || time >= 90ms"), ==, 30 * MS);
  g_assert_cmpuint(cost_of("waits", "time < 20ms, time >= 30ms"), ==, 0);
  /* A wait keeps its own length, and a drawn one shares out what it stands for. */
  g_assert_cmpuint(cost_of("waits", "time in 20ms..21ms, duration == 50ms"), ==, 1 * MS);
  g_assert_cmpuint(cost_of("waits", "time >= 60.125ms, wait_reason == io"), ==, MS / 2);
  /* One moment names the wait that starts then. */
  g_assert_cmpuint(cost_of("waits", "time == 10ms"), ==, 50 * MS);
}

static double
sum_of(const guint64 *bins, guint from_percent, guint to_percent)
{
  double sum = 0;

  for (guint bin = from_percent * FW_ACTIVITY_BINS / 100; bin < to_percent * FW_ACTIVITY_BINS / 100;
       bin++)
    sum += (double)bins[bin];
  return sum;
}

static void
test_strip(void)
{
  g_autoptr(FwSelection) selection = select_in("wall-clock", "time >= 25ms");
  g_autoptr(FwActivity) activity = fw_activity_new(selection);
  g_autoptr(FwActivity) zoomed = fw_activity_new_between(selection, 30e6, 31e6);
  g_autofree char *uses = fw_lane_uses_describe(&activity->uses[1]);
  const guint ui = 1;

  /* The lanes are in order of their time on the CPU. */
  g_assert_cmpuint(activity->n_lanes, ==, 3);
  g_assert_cmpstr(activity->lanes[ui].task->comm, ==, "ui");
  g_assert_cmpstr(activity->lanes[2].task->comm, ==, "pool");
  g_assert_cmpfloat_with_epsilon(sum_of(activity->lanes[ui].all, 0, 25), 25e6, 1000);
  g_assert_cmpfloat(sum_of(activity->lanes[ui].selected, 0, 24), ==, 0);
  g_assert_cmpfloat_with_epsilon(sum_of(activity->uses[ui].bins[FW_WAIT_LOCK], 25, 50), 25e6, 1000);
  g_assert_cmpfloat_with_epsilon(sum_of(activity->uses[ui].bins[FW_WAIT_LOCK], 0, 100), 35e6, 1000);
  g_assert_cmpfloat_with_epsilon(sum_of(activity->uses[ui].bins[FW_USE_RUNNING], 0, 100), 36e6,
                                 1000);
  g_assert_cmpstr(uses, ==, "On CPU 48.0%, Lock 46.7%, No free CPU 5.3%");
  /* Zoomed into the middle of two waits, while the third thread runs. */
  g_assert_cmpfloat_with_epsilon(
      sum_of(zoomed->uses[fw_activity_total(zoomed)].bins[FW_WAIT_LOCK], 0, 100), 2e6, 3000);
}

static guint32
pixel_at(cairo_surface_t *image, int x, int y)
{
  const guchar *row =
      cairo_image_surface_get_data(image) + (gsize)y * cairo_image_surface_get_stride(image);

  cairo_surface_flush(image);
  return ((const guint32 *)row)[x];
}

static void
test_flame(void)
{
  enum { WIDTH = 1001, HEIGHT = 5 * FW_FLAME_ROW, ROOT_Y = HEIGHT - FW_FLAME_ROW };
  /* In the root's box: 46% runs, 4% waits for a CPU, and 50% for a lock. */
  static const struct {
    FwTimeUse use;
    int first_x, last_x;
  } parts[] = {{FW_USE_RUNNING, 0, 459}, {FW_WAIT_CPU, 460, 499}, {FW_WAIT_LOCK, 500, 999}};
  g_autoptr(FwSelection) selection = select_in("wall-clock", "comm == \"ui\"");
  g_autoptr(FwTree) tree = fw_tree_new(selection, (FwTreeOptions){0});
  g_autofree char *figures = fw_flame_figures(tree, 0);
  cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  cairo_t *cr = cairo_create(image);
  g_auto(FwPen) pen = {0};

  assert_matches(figures, "Total: 100 ms*On CPU: 46*ms*No free CPU: 4*ms*Lock: 50*ms*1 sample");
  fw_pen_init(&pen, cr, &(FwStyle){0});
  fw_flame_paint(&(FwFlame){.tree = tree}, &pen, WIDTH, HEIGHT);
  for (guint i = 0; i < G_N_ELEMENTS(parts); i++) {
    fw_pen_fill(&pen, fw_flame_use_colour(&pen, parts[i].use), 0, 0, 1, 1);
    g_assert_cmphex(pixel_at(image, parts[i].first_x, ROOT_Y), ==, pixel_at(image, 0, 0));
    g_assert_cmphex(pixel_at(image, parts[i].last_x, ROOT_Y), ==, pixel_at(image, 0, 0));
  }
  cairo_destroy(cr);
  cairo_surface_destroy(image);
}

static void
test_exports(void)
{
  g_auto(Outcome) report =
      attempt("flamewatch-cli report s -e wall-clock --view threads --format csv");

  assert_matches(report.err, "*0.3% of this time is estimated*46.3% of this time*cut short*");
  assert_matches(report.out, "*,100000000,48,0,99000000,100,100,ui,*");
  g_assert_cmpstr(
      shell("flamewatch-cli export s -e wall-clock --filter 'tid == 100' --format folded -o -"), ==,
      "ui;main;draw 10000000\nui;main;save 36000000\nui;main;save;lock 54000000");
  assert_matches(
      shell("flamewatch-cli export s -e waits --format pprof -o - | gunzip | tr -c a-z_ ' '"),
      "*waits*nanoseconds*estimated*wait_reason*lock*cpu*");
  assert_matches(shell("flamewatch-cli export s -e waits --format svg -o -"),
                 "*flush*Disk: 1*ms*Estimated from short waits: 1*ms*");
  assert_matches(shell("flamewatch-cli report s -e wall-clock --view code --function lock"),
                 "*54*ms*");
}

static void
test_functions(void)
{
  assert_matches(
      shell("flamewatch-cli report s -e wall-clock --view functions --format csv | grep ,save,"),
      "*,36000000,Lock 55.6%*");
}

static const char *
own_costs(const char *options)
{
  return shell("flamewatch-cli report own %s --view functions --format json | jq -r "
               "'map(select(.own_cost > 0) | \"\\(.symbol) \\(.own_cost / 1e6)\") | join(\", \")'",
               options);
}

static void
test_own_cost(void)
{
  const ScriptSpan own[] = {
      {.stack = "a|main|save|pthread_mutex_lock", .length = 50, .reason = FW_WAIT_LOCK},
      {.stack = "a|main|save", .start = 50, .length = 10},
      {.stack = "b|main|load|pthread_mutex_lock", .length = 20, .reason = FW_WAIT_LOCK},
      {.stack = "b|main|draw", .start = 20, .length = 30},
      {0},
  };

  script_waits_session("own", own);
  g_assert_cmpstr(own_costs("-e waits"), ==, "save 50, load 20");
  g_assert_cmpstr(own_costs("-e wall-clock"), ==, "save 60, draw 30, load 20");
  g_assert_cmpstr(own_costs("-e waits --merge save"), ==, "main 50, load 20");
  assert_matches(shell("flamewatch-cli report own -e waits --view code 2>&1"), "*save: *");
}

static void
test_diff(void)
{
  const ScriptSpan faster[] = {
      {.stack = "ui|main|save|lock", .start = 0, .length = 14, .reason = FW_WAIT_LOCK},
      {0},
  };

  script_waits_session("faster", faster);
  script_session("plain", (const char *[]){"5 ui|main", NULL});
  assert_matches(shell("flamewatch-cli diff s faster -e wall-clock --format csv | grep ,lock,"),
                 "-40000000,*");
  expect_failure("*no waits*--waits*", "flamewatch-cli report plain -e wall-clock");
  /* Time on the CPU is never taken for time off it. */
  expect_failure("*baseline has no waits*", "flamewatch-cli diff plain faster");
}

static void
test_idle(void)
{
  /* Two workers rest in the same function that their jobs run under. One job waits for a condition
   * too, one thread is stuck on a mutex, and one has no stacks. */
  const ScriptSpan pool[] = {
      {.stack = "w1|work|pthread_cond_wait", .start = 0, .length = 70, .reason = FW_WAIT_LOCK},
      {.stack = "w1|work|pthread_cond_wait", .start = 70, .length = 1, .reason = FW_WAIT_CPU},
      {.stack = "w1|work|job|pthread_cond_wait", .start = 71, .length = 9, .reason = FW_WAIT_LOCK},
      {.stack = "w1|work|job", .start = 80, .length = 20},
      {.stack = "w2|work|pthread_cond_wait", .start = 0, .length = 95, .reason = FW_WAIT_LOCK},
      {.stack = "w2|work|pthread_mutex_lock", .start = 95, .length = 5, .reason = FW_WAIT_LOCK},
      {.stack = "stuck|save|pthread_mutex_lock", .start = 0, .length = 100, .reason = FW_WAIT_LOCK},
      {.stack = "disk|flush", .start = 0, .length = 100, .reason = FW_WAIT_IO},
      {.stack = "bare", .start = 0, .length = 100, .reason = FW_WAIT_OTHER},
      {0},
  };

  script_waits_session("pool", pool);
  g_assert_cmpstr(
      shell("flamewatch-cli export pool -e wall-clock --hide-idle --format folded -o -"), ==,
      "disk;flush 100000000\n"
      "stuck;save;pthread_mutex_lock 100000000\n"
      "w1;work;job 20000000\n"
      "w1;work;job;pthread_cond_wait 9000000\n"
      "w1;work;pthread_cond_wait 1000000\n"
      "w2;work;pthread_mutex_lock 5000000");
  assert_matches(shell("flamewatch-cli report pool -e wall-clock --view functions 2>&1"),
                 "20.0% of this time is in waits without stacks*");
  script_session("busy", (const char *[]){"5 ui|main", NULL});
  expect_failure("*no waits*--waits*", "flamewatch-cli report busy --hide-idle");
}

static void
test_futexes_in_chart(void)
{
  const ScriptSpan futexes[] = {
      {.stack = "a|main|pthread_join", .length = 50, .reason = FW_WAIT_LOCK},
      {.stack = "b|work|pthread_mutex_lock",
       .length = 40,
       .reason = FW_WAIT_LOCK,
       .lock = "book._M_mutex.__data.__lock"},
      {0},
  };

  script_waits_session("futexes", futexes);
  assert_matches(shell("flamewatch-cli export futexes --view chart --format svg -o -"),
                 "*<title>Join · 50.0 ms\n*<title>Lock · 40.0 ms · book\n*");
}

static void
test_mistakes(void)
{
  expect_failure("*“5” needs a unit*5ms*", "flamewatch-cli report s --filter 'duration > 5'");
  shell(
      "flamewatch-cli report s -e waits --filter 'duration > 0, duration > 5ns, duration > 5000'");
  expect_failure("*Record with --waits*--event wall-clock*",
                 "flamewatch-cli record -o x -e wall-clock -- true");
  expect_failure("*Record with --waits*--event waits*",
                 "flamewatch-cli record -o x -e cpu-clock,waits -- true");
}

static void
test_damaged_waker(void)
{
  g_autoptr(GError) error = NULL;

  shell("cp s damaged");
  sql("damaged", "UPDATE detail SET waker_stack_id = 999");
  g_assert_null(fw_session_load("damaged", NULL, &error));
  assert_matches(error->message, "*damaged (table detail*");
}

int
main(int argc, char **argv)
{
  int status;

  support_init(&argc, &argv);
  script_waits_session("s", spans);
  profile = fw_session_load("s", NULL, NULL);
  g_assert_nonnull(profile);
  g_test_add_func("/wall-clock/sql", test_sql);
  g_test_add_func("/wall-clock/terms", test_terms);
  g_test_add_func("/wall-clock/time-ranges", test_time_ranges);
  g_test_add_func("/wall-clock/strip", test_strip);
  g_test_add_func("/wall-clock/flame", test_flame);
  g_test_add_func("/wall-clock/exports", test_exports);
  g_test_add_func("/wall-clock/functions", test_functions);
  g_test_add_func("/wall-clock/futexes-in-chart", test_futexes_in_chart);
  g_test_add_func("/wall-clock/mistakes", test_mistakes);
  g_test_add_func("/wall-clock/own-cost", test_own_cost);
  g_test_add_func("/wall-clock/diff", test_diff);
  g_test_add_func("/wall-clock/idle", test_idle);
  g_test_add_func("/wall-clock/damaged-waker", test_damaged_waker);
  status = support_run(NULL);
  fw_profile_unref(profile);
  return status;
}
