/* The Timeline's analysis and its pictures. tests/support/relay-session.h has the truth. */
#include "analysis/tables/activity.h"
#include "analysis/waits/chart-text.h"
#include "render/chart.h"
#include "render/raster.h"
#include "render/time-scale.h"
#include "render/wait-colours.h"
#include "session/session.h"
#include "tests/support/relay-session.h"
#include "tests/support/script.h"
#include "tests/support/support.h"

#define MS 1000000ULL
#define TOLERANCE 1e-5

enum { FRONT, MIDDLE, BACK };

static FwChart *
chart_of(const char *path, const char *text)
{
  g_autoptr(FwProfile) profile = fw_session_load(path, NULL, NULL);
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, NULL);
  g_autoptr(FwSelection) selection = fw_selection_new(profile, filter, NULL);

  return fw_chart_new(selection);
}

static const FwSlice *
slice_at(const FwChart *chart, guint thread, guint64 ms)
{
  return &chart->threads[thread].slices[fw_chart_slice_after(&chart->threads[thread], ms * MS)];
}

static void
assert_text(char *text, const char *glob)
{
  assert_matches(text, glob);
  g_free(text);
}

static void
test_slices(void)
{
  g_autoptr(FwChart) chart = chart_of("relay", "");
  const FwChartThread *front = &chart->threads[FRONT];
  const FwSlice *lock = slice_at(chart, FRONT, 30);

  g_assert_cmpuint(chart->n_threads, ==, 3);
  g_assert_cmpuint(lock->start_ns, ==, 10 * MS);
  g_assert_cmpuint(lock->end_ns, ==, 60 * MS);
  /* Samples that are a period apart leave no gap, and reach the waits. */
  for (guint32 i = 1; i < front->n_slices; i++)
    g_assert_cmpuint(front->slices[i].start_ns, ==, front->slices[i - 1].end_ns);
  for (guint32 i = 0; i < front->n_slices; i++)
    g_assert_true(fw_chart_find_sample(chart, front->slices[i].sample) == &front->slices[i]);
  g_assert_null(fw_chart_find_sample(chart, G_MAXUINT32));

  assert_text(fw_chart_explain_thread(chart, front),
              "front 100\nRunning · 18.0 ms · 18*\n*2.00 ms*\nLock · 50.0 ms · 50*\n*30.0 ms*");
  assert_text(fw_chart_explain_slice(chart, lock),
              "Lock · 50.0 ms · book_lock\nfront 100, from 0.010000 s.\nIn lock_book\n"
              "Woken by middle 101");
  assert_text(fw_chart_explain_slice(chart, slice_at(chart, FRONT, 80)),
              "* · at least 30.0 ms\n*Still waiting*");
  assert_text(fw_chart_explain_slice(chart, slice_at(chart, BACK, 1)),
              "* · at least 40.0 ms\n*began before*No waker is known");
  assert_text(fw_chart_explain_slice(chart, slice_at(chart, BACK, 45)), "Sample*inferred*encode");
}

static void
test_odd_slices(void)
{
  static const ScriptSpan spans[] = {
      {.stack = "a|main|first", .start = 10, .length = 10, .reason = FW_WAIT_IO},
      {.stack = "a|main|within", .start = 12, .length = 2, .reason = FW_WAIT_IO},
      {.stack = "a|main|sampled", .start = 15, .length = 1},
      {.stack = "a|main|late", .start = 18, .length = 7, .reason = FW_WAIT_LOCK, .waker = "ghost"},
      {.stack = "a|main|alone", .start = 50, .length = 1},
      {0},
  };
  g_autoptr(FwChart) chart = NULL;
  const FwSlice *slices;

  script_waits_session("odd", spans);
  chart = chart_of("odd", "");
  slices = chart->threads[0].slices;
  g_assert_cmpuint(chart->threads[0].n_slices, ==, 3);
  g_assert_cmpuint(slices[1].start_ns, ==, 20 * MS);
  g_assert_true(fw_chart_find_sample(chart, slices[1].sample) == &slices[1]);
  /* A lone sample stands for its period, and not for the time since the last wait. */
  g_assert_cmpuint(slices[2].start_ns, ==, 50 * MS - MS / 2);
  assert_text(fw_chart_waker_title(chart, &slices[1]), "Woken by thread 101");
  g_assert_cmpint(fw_chart_mark(chart, slices[1].sample, TRUE).wakeup.thread, ==, -1);
}

static void
test_wakers(void)
{
  /* The chain leads through threads that the filter leaves out. */
  g_autoptr(FwChart) chart = chart_of("relay", "tid == 100");
  const FwSlice *lock = slice_at(chart, FRONT, 30), *runnable = slice_at(chart, FRONT, 61);
  FwChartMark mark = fw_chart_mark(chart, runnable->sample, FALSE);

  g_assert_true(fw_chart_mark_next(&mark)->wait == lock);
  mark = fw_chart_mark(chart, lock->sample, TRUE);
  g_assert_cmpuint(mark.wakeup.ns, ==, 60 * MS);
  g_assert_cmpuint(fw_chart_mark_thread(chart, &mark), ==, MIDDLE);
  g_assert_cmpstr(fw_profile_leaf(chart->selection->profile, mark.wakeup.stack)->name, ==,
                  "unlock_book");
  g_assert_cmpuint(mark.earlier->state, ==, FW_STATE_FILTERED_OUT);
  assert_text(fw_chart_earlier_details(chart, &mark),
              "It ended 10.0 ms earlier. Woken by back 102.");

  mark = fw_chart_mark(chart, fw_chart_mark_next(&mark)->wait->sample, TRUE);
  assert_text(fw_chart_wakeup_title(chart, &mark), "back 102 woke middle 101");
  g_assert_true(mark.earlier == slice_at(chart, BACK, 1));
  g_assert_null(fw_chart_mark_next(&mark)->wait);
}

/* A waker's own wait is in sight only if it ended shortly before. */
static void
test_time_of_mark(void)
{
  const FwSlice wait = {.start_ns = 1000 * MS, .end_ns = 1010 * MS};
  const FwSlice recent = {.end_ns = 990 * MS}, long_ago = {.end_ns = 5 * MS};
  guint64 from_ns, to_ns;

  fw_chart_mark_time(&(FwChartMark){.slice = &wait, .earlier = &recent}, &from_ns, &to_ns);
  g_assert_cmpuint(from_ns, ==, recent.end_ns);
  fw_chart_mark_time(&(FwChartMark){.slice = &wait, .earlier = &long_ago}, &from_ns, &to_ns);
  g_assert_cmpuint(from_ns, ==, wait.start_ns);
  g_assert_cmpuint(to_ns, ==, wait.end_ns);
}

/* The plain twin of fw_chart_bars(), which visits every slice for every bar. */
static FwChartBar
plain_bar(const FwChartThread *thread, guint64 from, guint64 to)
{
  guint64 middle = from + (to - from) / 2, life_start = G_MAXUINT64, life_end = 0;
  double times[FW_N_STATES] = {0};
  FwChartBar bar = {0};

  for (guint32 i = 0; i < thread->n_slices; i++) {
    const FwSlice *slice = &thread->slices[i];
    guint64 start = MAX(slice->start_ns, from), end = MIN(slice->end_ns, to);

    life_start = MIN(life_start, start);
    life_end = MAX(life_end, end);
    if (start >= end)
      continue;
    if (!bar.slice || (start <= middle && middle < end))
      bar.slice = slice;
    if (slice->is_wait) {
      times[slice->state] += (double)(end - start);
      times[FW_STATE_RUNNING] -= (double)(end - start);
    }
  }
  if (life_start < life_end)
    times[FW_STATE_RUNNING] += (double)(life_end - life_start);
  for (guint state = 0; state < FW_N_STATES; state++)
    bar.measured[state] = (float)(times[state] / (double)(to - from));
  return bar;
}

static void
compare_with_twin(const FwChart *chart, const FwChartThread *thread, const FwChartGrid *grid)
{
  g_autoptr(GArray) bars = g_array_new(FALSE, FALSE, sizeof(FwChartBar));
  guint64 end;

  fw_chart_bars(chart, thread, grid, bars);
  end = g_array_index(bars, FwChartBar, 0).from;
  g_assert_cmpuint(end, <=, grid->first);
  for (guint i = 0; i < bars->len; i++) {
    FwChartBar bar = g_array_index(bars, FwChartBar, i);
    /* Any other bar than a crowded one must be true of each column, and so of its last. */
    guint64 from = bar.to - bar.from == FW_CROWDED_BAR_COLUMNS ? bar.from : bar.to - 1;
    FwChartBar plain =
        plain_bar(thread, fw_chart_grid_edge(grid, from), fw_chart_grid_edge(grid, bar.to));

    /* The estimates are taken out of the running time. */
    for (guint state = 0; state < FW_N_STATES; state++)
      bar.measured[FW_STATE_RUNNING] += bar.estimated[state];
    for (guint state = 0; state < FW_N_STATES; state++)
      g_assert_cmpfloat_with_epsilon(bar.measured[state], plain.measured[state], TOLERANCE);
    g_assert_true(bar.slice == plain.slice);
    g_assert_cmpuint(bar.from, ==, end);
    end = bar.to;
  }
  g_assert_cmpuint(end, >=, grid->first + grid->n_columns);
}

static void
test_levels_of_detail(void)
{
  g_autoptr(FwChart) chart = NULL;
  guint64 duration;

  relay_crowded_session("crowded", 2, 12000);
  chart = chart_of("crowded", "wait_reason != io");
  duration = fw_profile_duration(chart->selection->profile);
  for (guint64 length = 2 * duration; length > 1000; length /= 3) {
    FwChartGrid grid = {.ns_per_column = (double)length / 97, .n_columns = 97};

    grid.first = length > duration ? 0 : (guint64)((double)duration / 3 / grid.ns_per_column);
    for (guint thread = 0; thread < chart->n_threads; thread++)
      compare_with_twin(chart, &chart->threads[thread], &grid);
  }
}

/* A thread waits for half of a second in waits of 50 µs, of which one in twenty is kept. */
static void
test_short_waits(void)
{
  ScriptSpan spans[502] = {{.stack = "a|main", .start = 999, .length = 1}};
  FwChartGrid grid = {.ns_per_column = MS, .n_columns = 1000};
  g_autoptr(GArray) bars = g_array_new(FALSE, FALSE, sizeof(FwChartBar));
  g_autoptr(FwChart) chart = NULL;
  double measured = 0, estimated = 0;

  for (int i = 0; i < 500; i++)
    spans[i + 1] = (ScriptSpan){
        .stack = "a|main", .start = 2 * i, .length = 0.05, .period = 1, .reason = FW_WAIT_POLL};
  script_waits_session("short", spans);
  chart = chart_of("short", "");
  fw_chart_bars(chart, &chart->threads[0], &grid, bars);
  for (guint i = 0; i < bars->len; i++) {
    const FwChartBar *bar = &g_array_index(bars, FwChartBar, i);

    measured += bar->measured[FW_WAIT_POLL] * (double)(bar->to - bar->from);
    estimated += bar->estimated[FW_WAIT_POLL] * (double)(bar->to - bar->from);
  }
  g_assert_cmpfloat_with_epsilon(measured, 25, 0.01);
  g_assert_cmpfloat_with_epsilon(estimated, 475, 0.01);
  assert_text(fw_chart_caveat(chart), "*kept by chance*");
  assert_text(fw_chart_slice_details(chart, chart->threads[0].slices), "*stands for 1.00 ms.");

  /* Close up, nothing is claimed about the time between the waits. */
  grid.ns_per_column = 10000;
  fw_chart_bars(chart, &chart->threads[0], &grid, bars);
  g_assert_cmpfloat_with_epsilon(g_array_index(bars, FwChartBar, 1).measured[FW_STATE_RUNNING], 1,
                                 TOLERANCE);
}

/* The picture has a pixel for each tenth of a millisecond. */
#define WIDTH 1250
#define HEIGHT 100

static guint32
pixel_at(cairo_surface_t *image, int ms, int y)
{
  const guint32 *pixels = (guint32 *)cairo_image_surface_get_data(image);

  return pixels[y * WIDTH + (int)fw_time_left(WIDTH) + ms * 10] & 0xffffff;
}

static void
test_painting(void)
{
  g_autoptr(FwChart) chart = chart_of("relay", "");
  guint8 lanes[] = {FW_LANE_OPEN, FW_LANE_CLOSED, FW_LANE_CLOSED};
  FwChartLayout layout = {.chart = chart, .to_ns = 100 * MS, .lanes = lanes};
  cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  cairo_t *cr = cairo_create(image);
  g_autoptr(GString) calls = g_string_new(NULL);
  g_autoptr(GArray) items = NULL;
  g_auto(FwPen) pen = {0};

  fw_pen_init(&pen, cr, &(FwStyle){0});
  items = fw_chart_paint(&layout, &pen, WIDTH, HEIGHT, 1);
  cairo_surface_flush(image);
  g_assert_cmphex(pixel_at(image, 5, 3), ==, fw_colour_to_hex(fw_running_colour()));
  g_assert_cmphex(pixel_at(image, 59, 3), ==, fw_colour_to_hex(fw_wait_colour(FW_WAIT_LOCK)));
  g_assert_cmphex(pixel_at(image, 60, 3), ==, fw_colour_to_hex(fw_wait_colour(FW_WAIT_CPU)));

  for (guint i = 0; i < pen.boxes->len; i++) {
    const FwBox *box = &g_array_index(pen.boxes, FwBox, i);
    const FwChartItem *item = &g_array_index(items, FwChartItem, box->item);

    if (item->kind == FW_CHART_CALL)
      g_string_append_printf(calls, "%s %g+%g ",
                             fw_profile_leaf(chart->selection->profile, item->stack)->name,
                             (box->x - fw_time_left(WIDTH)) / 10, box->width / 10);
  }
  g_assert_cmpstr(calls->str, ==,
                  "parse 0+10 lock_book 10+52 answer 62+8 serve 0+70 nap 70+30 main 0+100 ");
  cairo_destroy(cr);
  cairo_surface_destroy(image);
}

static const char *
export_svg(const char *arguments)
{
  shell("flamewatch-cli export --force --view chart --format svg -o chart.svg %s", arguments);
  return shell("grep -v '^<[upgd/]' chart.svg");
}

static void
test_export(void)
{
  const char *const lines[] = {"30 <b>|main|a&b", "20 <b>|main|second", NULL};
  const char *svg = export_svg("relay");

  assert_matches(svg, "*<title>Lock · 50.0 ms · book_lock*Woken by middle 101</title>*back 102*");
  svg = export_svg("--filter 'tid == 100, time in 62ms..70ms' relay");
  assert_matches(svg, "*<title>answer*");
  g_assert_null(strstr(svg, "back 102"));
  g_assert_null(strstr(svg, "<title>parse"));

  script_session("samples", lines);
  assert_matches(export_svg("samples"), "*&lt;b&gt; 100\nSampled*<title>a&amp;b*About 29.5 ms*");
  shell("flamewatch-cli export --view chart --format png -o chart.png samples");
  assert_matches(shell("head -c 4 chart.png | tail -c 3"), "PNG");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  relay_session("relay");
  g_test_add_func("/chart/slices", test_slices);
  g_test_add_func("/chart/odd-slices", test_odd_slices);
  g_test_add_func("/chart/time-of-mark", test_time_of_mark);
  g_test_add_func("/chart/wakers", test_wakers);
  g_test_add_func("/chart/levels-of-detail", test_levels_of_detail);
  g_test_add_func("/chart/short-waits", test_short_waits);
  g_test_add_func("/chart/painting", test_painting);
  g_test_add_func("/chart/export", test_export);
  return support_run(NULL);
}
