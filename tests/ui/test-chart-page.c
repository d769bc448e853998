/* The Timeline page, with real pointer and key events. tests/support/relay-session.h has the truth
 * about the session. */
#include "render/time-scale.h"
#include "tests/support/relay-session.h"
#include "tests/support/script.h"
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "tests/ui/input.h"
#include "ui/chart/chart-area.h"
#include "ui/chart/chart-view.h"
#include "ui/strip/lanes-area.h"
#include "ui/time-axis/time-axis.h"

#define MS 1e6
#define BUTTON_WHEEL_UP 4

enum { FRONT, MIDDLE, BACK };

static FwWindow *window;
static FwDocument *document;
static FwTimeAxis *axis;

static FwChartLayout
layout(void)
{
  return fw_chart_area_get_layout(drive_find(window, FW_TYPE_CHART_AREA));
}

static FwCanvas *
canvas_in(GType type)
{
  return drive_find(drive_find(window, type), FW_TYPE_CANVAS);
}

static gboolean
says(const char *glob)
{
  return input_find(drive_find(window, FW_TYPE_CHART_VIEW), glob) != NULL;
}

static void
open_session(const char *path)
{
  if (window)
    gtk_window_destroy(GTK_WINDOW(window));
  window = drive_new_window();
  fw_window_open(window, path);
  drive_settle(window);
  input_resize(window, 1000, 700);
  document = fw_session_page_get_document(drive_find(window, FW_TYPE_SESSION_PAGE));
  axis = fw_time_axis_of(document);
}

static void
start_over(void)
{
  FwPlace place = {.view = "chart", .filter = "", .sample = G_MAXUINT32};

  g_assert_true(fw_document_go_to(document, &place, NULL));
  fw_time_axis_zoom(axis, G_MAXFLOAT, 0);
  drive_settle(window);
}

/* Row 0 is the band. A negative @ms is over the thread's name. */
static void
click_at(guint thread, int row, double ms, int button)
{
  FwCanvas *canvas = canvas_in(FW_TYPE_CHART_AREA);
  FwChartLayout now;
  FwTimeScale scale;

  drive_settle(window);
  now = layout();
  scale = fw_time_axis_get_scale(axis, canvas);
  input_point(canvas, ms < 0 ? scale.left / 2 : fw_time_scale_x(&scale, ms * MS),
              fw_chart_lane_top(&now, thread) - now.scroll + (row + 0.7) * FW_CHART_CALL_ROW);
  shell("xdotool click --delay 0 %d", button);
}

static void
test_aligned(void)
{
  graphene_rect_t lanes, strip;

  start_over();
  lanes = input_bounds(canvas_in(FW_TYPE_CHART_AREA));
  strip = input_bounds(canvas_in(FW_TYPE_LANES_AREA));
  g_assert_cmpfloat(lanes.origin.x, ==, strip.origin.x);
  g_assert_cmpfloat(lanes.size.width, ==, strip.size.width);
  g_assert_true(says("“Running” is the time that no kept wait covers.*inferred*"));
}

static void
test_following_wakers(void)
{
  start_over();
  click_at(MIDDLE, 0, -1, GDK_BUTTON_PRIMARY);
  await_that(layout().lanes[MIDDLE] == FW_LANE_CLOSED);
  click_at(FRONT, 0, 30, GDK_BUTTON_PRIMARY);
  await_that(says("Lock · 50.0 ms · book_lock"));
  g_assert_true(says("Woken by middle 101") && says("unlock_book"));

  /* The start of the wait is now out of sight, so following must move the time. */
  input_press("plus plus");
  await_that(fw_time_axis_get_viewport(axis)->length < 26 * MS);
  input_click_on(window, "Follow*Waker");
  await_that(says("middle 101 woke front 100"));
  g_assert_cmpuint(layout().lanes[MIDDLE], ==, FW_LANE_OPEN);
  g_assert_cmpfloat(layout().from_ns, <=, 10 * MS);
  input_press("w");
  await_that(says("back 102 woke middle 101"));
  g_assert_true(says("send_reply") && says("Before that: *at least 40.0 ms"));

  input_press("alt+Left");
  await_that(says("middle 101 woke front 100"));
  input_press("alt+Left");
  await_that(says("Woken by middle 101"));
  g_assert_cmpfloat_with_epsilon(fw_time_axis_get_viewport(axis)->length, 25 * MS, 1000);
  input_press("Right");
  await_that(says("* · 2.00 ms"));
  input_press("Escape");
  await_that(!says("Woken by*"));
}

static void
test_links(void)
{
  const FwSlice *runnable;
  FwPlace link = {.view = "chart", .filter = "tid == 100"};

  start_over();
  runnable = &layout().chart->threads[FRONT].slices[0];
  while (runnable->state != FW_WAIT_CPU)
    runnable++;
  link.sample = FW_PLACE_SAMPLE(runnable->sample);
  g_assert_true(fw_document_go_to(document, &(FwPlace){.view = "flame"}, NULL));
  g_assert_true(fw_document_go_to(document, &link, NULL));
  drive_settle(window);
  g_assert_true(says("* · 2.00 ms"));
  g_assert_cmpfloat_with_epsilon(layout().from_ns, 59.5 * MS, 0.5 * MS);
  g_assert_cmpfloat_with_epsilon(layout().to_ns, 62.5 * MS, 0.5 * MS);

  click_at(FRONT, 2, 61, GDK_BUTTON_SECONDARY);
  input_click_on(window, "Show in Call*Tree");
  await_that(strcmp(fw_document_get_place(document)->view, "tree") == 0);
  g_assert_cmpstr(fw_document_get_place(document)->path, ==, "main;serve");
  drive_settle(window);
  g_assert_cmpstr(fw_document_get_selection(document)->event->name, ==, FW_WAITS);
}

static void
test_from_waits(void)
{
  start_over();
  g_assert_true(fw_document_go_to(document, &(FwPlace){.view = "waits"}, NULL));
  drive_settle(window);
  input_click_on(window, "Show in *Timeline");
  await_that(drive_find(window, FW_TYPE_CHART_VIEW) && says("Lock · 50.0 ms · book_lock"));
}

static void
test_link_of_waker(void)
{
  start_over();
  g_assert_true(fw_document_go_to(document, &(FwPlace){.filter = "wait_reason == lock"}, NULL));
  click_at(FRONT, 0, 30, GDK_BUTTON_PRIMARY);
  await_that(says("Woken by middle 101"));
  input_click_on(window, "unlock_book");
  input_click_on(window, "Show in Call*Tree");
  await_that(strcmp(fw_document_get_place(document)->view, "tree") == 0);
  g_assert_cmpstr(fw_document_get_filter(document), ==, "");
}

/* The last of many threads is the busiest. */
static void
test_without_waits(void)
{
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_auto(GStrv) lines = NULL;
  double scroll;

  for (int i = 0; i < 60; i++) {
    g_autofree char *line = g_strdup_printf("1 idle-%d|main", i);

    g_strv_builder_add(builder, line);
  }
  g_strv_builder_add(builder, "40 busy|main|crunch");
  lines = g_strv_builder_end(builder);
  script_session("samples", (const char *const *)lines);
  open_session("samples");
  start_over();
  click_at(60, 2, 80, GDK_BUTTON_PRIMARY);
  await_that(says("Sample of cpu-clock"));
  g_assert_true(says("crunch") && !says("*Waker") && !says("*Running*"));

  drive_settle(window);
  scroll = layout().scroll;
  input_point(canvas_in(FW_TYPE_CHART_AREA), 50, 10);
  shell("xdotool click --repeat 2 --delay 0 %d", BUTTON_WHEEL_UP);
  await_that(layout().scroll < scroll);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  adw_init();
  relay_session("relay");
  open_session("relay");
  g_test_add_func("/chart-page/aligned", test_aligned);
  g_test_add_func("/chart-page/following-wakers", test_following_wakers);
  g_test_add_func("/chart-page/links", test_links);
  g_test_add_func("/chart-page/from-waits", test_from_waits);
  g_test_add_func("/chart-page/link-of-waker", test_link_of_waker);
  g_test_add_func("/chart-page/without-waits", test_without_waits);
  return support_run(NULL);
}
