/* bench-window SESSION VIEW FILTER…: times the real window. Each line of its output has a name and
 * a number of milliseconds:
 *
 *   first     from the start until a large session's preview is drawn
 *   filter    from setting a filter until the view is drawn
 *   hover     one frame after the pointer has moved to a box
 *   zoom      one frame after a zoom
 *   pan       one frame after a pan of the Timeline, at zooms from a half down to microseconds
 *   blocked   the longest time that the main thread was busy, over the whole run */
#include "tests/ui/drive.h"

#include "ui/chart/chart-area.h"
#include "ui/common/canvas.h"
#include "ui/flame/flame-area.h"
#include "ui/flame/flame-preview.h"
#include "ui/memory/heatmap-area.h"
#include "ui/time-axis/time-axis.h"
#include "ui/watch/timeline-area.h"

#include <math.h>

#define FILTER_ROUNDS 5
#define FRAMES 20
#define PAUSE_US 40000
#define PAN_DISTANCE 0.05
#define HEATMAP_ZOOM_FACTOR 0.9

/* The pointer moves from left to right. In each column, it is moved down until it is on a box. */
#define FIRST_X 300
#define X_STEP 40
#define Y_STEP 7
#define MAX_Y_STEPS 1000

static guint64 started_at_ns;
static guint64 woke_at_ns; /* when the main thread last stopped waiting */
static guint64 longest_busy_ns;
static guint64 frame_start_ns;
static guint64 last_frame_ns; /* how long the last frame took */

/* The main thread is busy from the end of one poll to the start of the next. */
static int
poll_and_time(GPollFD *fds, guint n_fds, int timeout)
{
  guint64 busy_ns = fw_now_ns() - woke_at_ns;
  int n_ready;

  longest_busy_ns = MAX(longest_busy_ns, busy_ns);
  n_ready = g_poll(fds, n_fds, timeout);
  woke_at_ns = fw_now_ns();
  return n_ready;
}

static void
on_frame_start(void)
{
  frame_start_ns = fw_now_ns();
}

static void
on_frame_end(void)
{
  last_frame_ns = fw_now_ns() - frame_start_ns;
}

static void
start_timing(FwWindow *window)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));

  g_signal_connect(clock, "before-paint", on_frame_start, NULL);
  g_signal_connect(clock, "after-paint", on_frame_end, NULL);
  g_main_context_set_poll_func(NULL, poll_and_time);
}

static void
print_time(const char *name, guint64 ns)
{
  g_print("%s %.2f\n", name, (double)ns / 1e6);
}

/* A user pauses between actions, so each action finds the frame clock idle. */
static void
pause_like_user(void)
{
  g_usleep(PAUSE_US);
  woke_at_ns = fw_now_ns();
}

static void
time_filter(FwWindow *window, FwDocument *document, const char *filter)
{
  guint64 start_ns;

  pause_like_user();
  start_ns = woke_at_ns;
  g_assert_true(fw_document_set_filter(document, filter, FALSE, NULL));
  drive_settle(window);
  print_time("filter", fw_now_ns() - start_ns);
}

/* Takes the pointer off the canvas, and lets the window come to rest. */
static void
prepare_action(FwWindow *window, FwCanvas *canvas)
{
  fw_canvas_point(canvas, -1, -1);
  drive_settle(window);
  pause_like_user();
}

/* Prints the time of the action and of its frame, without the wait for the frame clock. */
static void
finish_action(FwWindow *window, const char *name)
{
  guint64 action_ns = fw_now_ns() - woke_at_ns;

  drive_settle(window);
  print_time(name, action_ns + last_frame_ns);
}

static double
find_box_in_column(FwCanvas *canvas, double x)
{
  double height = gtk_widget_get_height(GTK_WIDGET(canvas));
  double y = height / 2;

  for (int i = 0; i < MAX_Y_STEPS && !fw_canvas_box_at(canvas, x, y); i++)
    y = fmod(y + Y_STEP, height);
  return y;
}

static void
zoom(GtkWidget *area, int frame)
{
  if (FW_IS_FLAME_AREA(area)) {
    const FwFlame *flame = fw_flame_area_get(FW_FLAME_AREA(area));

    fw_flame_area_zoom(FW_FLAME_AREA(area), fw_tree_widest_child(flame->tree, flame->zoom));
  } else if (FW_IS_HEATMAP_AREA(area)) {
    fw_heatmap_area_zoom(FW_HEATMAP_AREA(area), HEATMAP_ZOOM_FACTOR);
  } else {
    /* Twice in and twice out, so that the timeline always has many hits in sight. */
    gboolean inwards = frame % 4 < 2;
    gpointer page = gtk_widget_get_ancestor(area, FW_TYPE_SESSION_PAGE);

    fw_time_axis_zoom(fw_time_axis_of(fw_session_page_get_document(page)),
                      inwards ? 1 / FW_ZOOM_STEP : FW_ZOOM_STEP, 0.5);
  }
}

static void
time_frames(FwWindow *window, GtkWidget *area)
{
  FwCanvas *canvas = drive_find(area, FW_TYPE_CANVAS);

  for (int frame = 0; frame < FRAMES; frame++) {
    double x = FIRST_X + X_STEP * frame;
    double y = find_box_in_column(canvas, x);

    prepare_action(window, canvas);
    fw_canvas_point(canvas, x, y);
    finish_action(window, "hover");
  }

  for (int frame = 0; frame < FRAMES; frame++) {
    prepare_action(window, canvas);
    zoom(area, frame);
    finish_action(window, "zoom");
  }
}

static void
time_pans(FwWindow *window, GtkWidget *area, FwTimeAxis *axis)
{
  for (int frame = 0; frame < FRAMES; frame++) {
    fw_time_axis_zoom(axis, 1 / FW_ZOOM_STEP, 0.5);
    prepare_action(window, drive_find(area, FW_TYPE_CANVAS));
    fw_time_axis_pan(axis, PAN_DISTANCE);
    finish_action(window, "pan");
  }
}

/* NULL if the view in sight has only tables. */
static GtkWidget *
find_drawn_area(FwSessionPage *page)
{
  const GType types[] = {FW_TYPE_FLAME_AREA, FW_TYPE_HEATMAP_AREA, FW_TYPE_TIMELINE_AREA,
                         FW_TYPE_CHART_AREA};

  for (guint i = 0; i < G_N_ELEMENTS(types); i++) {
    GtkWidget *area = drive_find(page, types[i]);

    if (area)
      return area;
  }
  return NULL;
}

static void
time_first_picture(GdkFrameClock *clock, FwWindow *window)
{
  if (!drive_find(window, FW_TYPE_FLAME_PREVIEW))
    return;
  print_time("first", fw_now_ns() - started_at_ns);
  g_signal_handlers_disconnect_by_func(clock, time_first_picture, window);
}

static FwWindow *
open_window(const char *session)
{
  FwWindow *window;

  started_at_ns = fw_now_ns();
  window = drive_new_window();
  g_signal_connect_after(gtk_widget_get_frame_clock(GTK_WIDGET(window)), "after-paint",
                         G_CALLBACK(time_first_picture), window);
  fw_window_open(window, session);
  drive_settle(window);
  return window;
}

int
main(int argc, char **argv)
{
  const char *session = argv[1];
  const char *view = argv[2];
  char **filters = argv + 3;
  FwWindow *window = open_window(session);
  FwSessionPage *page;
  GtkWidget *area;

  page = drive_find(window, FW_TYPE_SESSION_PAGE);
  gtk_widget_activate_action(GTK_WIDGET(page), "session.view", "s", view);
  drive_settle(window);

  start_timing(window);
  for (int round = 0; round < FILTER_ROUNDS; round++) {
    for (int i = 0; filters[i]; i++)
      time_filter(window, fw_session_page_get_document(page), filters[i]);
  }
  area = find_drawn_area(page);
  if (area)
    time_frames(window, area);
  if (FW_IS_CHART_AREA(area))
    time_pans(window, area, fw_time_axis_of(fw_session_page_get_document(page)));
  print_time("blocked", longest_busy_ns);
  return 0;
}
