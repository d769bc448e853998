/* bench-window SESSION VIEW FILTER…: uses the real window, and prints lines of a name and
 * milliseconds: from each filter to the drawn view, for each frame of zooming and hovering, and the
 * longest that the main thread was busy meanwhile. */
#include "tests/ui/drive.h"

#include "ui/common/canvas.h"
#include "ui/flame/flame-area.h"
#include "ui/memory/heatmap-area.h"
#include "ui/watch/timeline-area.h"
#include <math.h>

#define ROUNDS 5
#define FRAMES 20

static guint64 woke, longest, frame_start, frame_ns;

static int
poll_and_time(GPollFD *fds, guint n_fds, int timeout)
{
  int ready;

  longest = MAX(longest, fw_now_ns() - woke);
  ready = g_poll(fds, n_fds, timeout);
  woke = fw_now_ns();
  return ready;
}

static void
on_frame_start(void)
{
  frame_start = fw_now_ns();
}

static void
on_frame_end(void)
{
  frame_ns = fw_now_ns() - frame_start;
}

static void
print(const char *name, guint64 ns)
{
  g_print("%s %.2f\n", name, (double)ns / 1e6);
}

/* As long as a user takes to look, so that the frame clock is idle. */
static void
rest(void)
{
  g_usleep(40000);
  woke = fw_now_ns();
}

static void
zoom(GtkWidget *area, int step)
{
  const FwFlame *flame = FW_IS_FLAME_AREA(area) ? fw_flame_area_get(FW_FLAME_AREA(area)) : NULL;

  if (flame)
    fw_flame_area_zoom(FW_FLAME_AREA(area), fw_tree_widest_child(flame->tree, flame->zoom));
  else if (FW_IS_HEATMAP_AREA(area))
    fw_heatmap_area_zoom(FW_HEATMAP_AREA(area), 0.9);
  else
    gtk_widget_activate_action(area, step % 4 < 2 ? "timeline.zoom-in" : "timeline.zoom-out", NULL);
}

static void
explore(FwWindow *window, GtkWidget *area)
{
  FwCanvas *canvas = drive_find(area, FW_TYPE_CANVAS);

  for (int step = 0; step < 2 * FRAMES; step++) {
    double x = 300 + 40 * step, y = gtk_widget_get_height(GTK_WIDGET(canvas)) / 2.0;
    guint64 busy;

    for (int i = 0; step < FRAMES && i < 1000 && !fw_canvas_box_at(canvas, x, y); i++)
      y = fmod(y + 7, gtk_widget_get_height(GTK_WIDGET(canvas)));
    fw_canvas_point(canvas, -1, -1);
    drive_settle(window);
    rest();
    if (step < FRAMES)
      fw_canvas_point(canvas, x, y);
    else
      zoom(area, step);
    busy = fw_now_ns() - woke;
    drive_settle(window);
    print(step < FRAMES ? "hover" : "zoom", busy + frame_ns);
  }
}

int
main(int argc, char **argv)
{
  FwWindow *window = drive_new_window();
  FwSessionPage *page;
  GtkWidget *area;

  fw_window_open(window, argv[1]);
  drive_settle(window);
  page = drive_find(window, FW_TYPE_SESSION_PAGE);
  gtk_widget_activate_action(GTK_WIDGET(page), "session.view", "s", argv[2]);
  drive_settle(window);
  g_signal_connect(gtk_widget_get_frame_clock(GTK_WIDGET(window)), "before-paint", on_frame_start,
                   NULL);
  g_signal_connect(gtk_widget_get_frame_clock(GTK_WIDGET(window)), "after-paint", on_frame_end,
                   NULL);
  g_main_context_set_poll_func(NULL, poll_and_time);
  for (int i = 0; i < ROUNDS * (argc - 3); i++) {
    guint64 start;

    rest();
    start = woke;
    g_assert_true(fw_document_set_filter(fw_session_page_get_document(page),
                                         argv[3 + i % (argc - 3)], FALSE, NULL));
    drive_settle(window);
    print("filter", fw_now_ns() - start);
  }
  area = drive_find(page, FW_TYPE_FLAME_AREA) ?: drive_find(page, FW_TYPE_HEATMAP_AREA) ?: drive_find(page, FW_TYPE_TIMELINE_AREA);
  if (area)
    explore(window, area);
  print("blocked", longest);
  return 0;
}
