/* The time strip, the heatmap and the watchpoints, in one small window, with real pointer and key
 * events. tests/support/server-session.h has the truth about the session. */
#include "analysis/tables/lanes.h"
#include "render/strip.h"
#include "render/timeline.h"
#include "tests/support/server-session.h"
#include "tests/ui/desktop.h"
#include "tests/ui/drive.h"
#include "tests/ui/input.h"
#include "ui/common/stack-pane.h"
#include "ui/common/table-view.h"
#include "ui/memory/heatmap-area.h"
#include "ui/strip/lanes-area.h"
#include "ui/strip/threads-button.h"
#include "ui/strip/time-strip.h"
#include "ui/time-axis/time-axis.h"
#include "ui/watch/timeline-area.h"

#include <math.h>

#define BUTTON_WHEEL_UP 4

/* The indexes of some lanes. Those of the threads come first, the busiest thread at 0. */
enum { THREAD_100, THREAD_101, THREAD_102, THREAD_111 = 11, ALL_THREADS = 14, PROCESS_100 };
/* And those of the events. */
enum { ACCESSES, LIMIT, FLAG };

static FwWindow *window;
static FwDocument *document;
static FwTimeAxis *axis;

static const FwProfile *
profile(void)
{
  return fw_document_get_selection(document)->profile;
}

static void
go_to(const char *view, int event, const char *filter)
{
  FwPlace place = {.view = view, .event = profile()->events->pdata[event], .filter = filter};

  g_assert_true(fw_document_go_to(document, &place, NULL));
  drive_settle(window);
}

static gpointer
find_in(GType outer, GType inner)
{
  return drive_find(drive_find(window, outer), inner);
}

static FwCanvas *
total_lane(void)
{
  return find_in(FW_TYPE_LANES_AREA, FW_TYPE_CANVAS);
}

static GtkWidget *
lanes_scroller(void)
{
  return find_in(FW_TYPE_LANES_AREA, GTK_TYPE_SCROLLED_WINDOW);
}

static FwCanvas *
thread_lanes(void)
{
  return drive_find(lanes_scroller(), FW_TYPE_CANVAS);
}

static FwCanvas *
timeline(void)
{
  return find_in(FW_TYPE_TIMELINE_AREA, FW_TYPE_CANVAS);
}

static gboolean
filter_fits(const char *glob)
{
  return g_pattern_match_simple(glob, fw_document_get_filter(document));
}

/* @key is NULL, or the key to hold. */
static void
click_box(FwCanvas *canvas, guint32 item, const char *key)
{
  const FwBox *box;

  drive_settle(window);
  box = fw_canvas_box_of(canvas, item);
  g_assert_nonnull(box);
  input_point(canvas, box->x + box->width / 2, box->y + box->height / 2);
  if (key)
    shell("xdotool keydown %s click --delay 0 1 keyup %s", key, key);
  else
    shell("xdotool click --delay 0 1");
}

static void
drag(gpointer widget, double x, double y, int dx, int dy)
{
  drive_settle(window);
  input_point(widget, x, y);
  shell("xdotool mousedown 1 mousemove_relative -- %d %d mouseup 1", dx, dy);
}

static double
translate_x(gpointer from, gpointer to, double x)
{
  double y;

  g_assert_true(gtk_widget_translate_coordinates(from, to, x, 0, &x, &y));
  return x;
}

static gboolean
is_lane_in_sight(guint lane)
{
  const FwBox *box = fw_canvas_box_of(thread_lanes(), lane);
  double x, top;

  return box &&
         gtk_widget_translate_coordinates(GTK_WIDGET(thread_lanes()), lanes_scroller(), 0, box->y,
                                          &x, &top) &&
         top >= 0 && top + box->height <= gtk_widget_get_height(lanes_scroller());
}

static void
test_picking_threads(void)
{
  go_to("flame", ACCESSES, "addr > 0");
  click_box(thread_lanes(), THREAD_100, NULL);
  await_that(filter_fits("addr > 0, tid == 100"));
  click_box(thread_lanes(), THREAD_101, NULL);
  await_that(filter_fits("addr > 0, tid == 101"));
  click_box(thread_lanes(), THREAD_102, "ctrl");
  await_that(filter_fits("addr > 0, tid == 101 || tid == 102"));
  drive_settle(window);
  g_assert_cmpuint(fw_document_get_selection(document)->n_samples, ==, 130 + 120);

  /* The keyboard starts on the process. */
  input_press("Down ctrl+space");
  await_that(filter_fits("addr > 0, tid == 101 || tid == 102 || tid == 100"));
  click_box(thread_lanes(), PROCESS_100, NULL);
  await_that(filter_fits("addr > 0, pid == 100"));
  click_box(total_lane(), ALL_THREADS, NULL);
  await_that(filter_fits("addr > 0"));

  click_box(thread_lanes(), PROCESS_100 | FW_STRIP_ARROW, NULL);
  await_that(is_lane_in_sight(PROCESS_100 + 1));
  click_box(thread_lanes(), PROCESS_100 | FW_STRIP_ARROW, NULL);
  await_that(is_lane_in_sight(THREAD_100));
}

static void
test_threads_popover(void)
{
  GtkWidget *popover, *name;
  graphene_rect_t bounds;

  go_to("flame", ACCESSES, "tid == 100");
  g_assert_false(is_lane_in_sight(THREAD_111));
  input_click_on(drive_find(window, FW_TYPE_THREADS_BUTTON), "Threads");
  await_that((popover = find_in(FW_TYPE_THREADS_BUTTON, GTK_TYPE_POPOVER)));

  /* The long name is at the end of the table, which the wheel reaches. */
  await_that(input_find(popover, "server"));
  drive_settle(popover);
  input_point(popover, 100, 150);
  shell("xdotool click --repeat 10 --delay 0 5");
  await_that((name = input_find(popover, SERVER_LONG_NAME)) &&
             gtk_widget_compute_bounds(name, popover, &bounds) && bounds.size.width > 0 &&
             bounds.origin.y + 2 * bounds.size.height < gtk_widget_get_height(popover));
  drive_settle(popover);
  g_assert_false(pango_layout_is_ellipsized(gtk_label_get_layout(GTK_LABEL(name))));
  g_assert_cmpfloat(bounds.origin.x + bounds.size.width, <, gtk_widget_get_width(popover));

  input_click(name, GDK_BUTTON_PRIMARY);
  input_press("Return");
  await_that(filter_fits("tid == 111"));
  input_press("Escape");
  await_that(!gtk_widget_get_mapped(popover));
  await_that(is_lane_in_sight(THREAD_111));
}

static void
test_resizing_strip(void)
{
  GtkWidget *grip = gtk_widget_get_last_child(drive_find(window, FW_TYPE_TIME_STRIP));
  int height;

  go_to("flame", ACCESSES, "tid == 111");
  height = gtk_widget_get_height(lanes_scroller());
  drag(grip, 100, 3, 0, 20);
  await_that(gtk_widget_get_height(lanes_scroller()) == height + 20);
  drag(grip, 100, 3, 0, -20 - height / 2);
  await_that(gtk_widget_get_height(lanes_scroller()) == height / 2);
  await_that(is_lane_in_sight(THREAD_111));

  gtk_widget_grab_focus(GTK_WIDGET(total_lane()));
  input_press("ctrl+Down");
  await_that(gtk_widget_get_height(lanes_scroller()) == height);
}

static guint32
stray_hit(void)
{
  for (guint32 sample = 0; sample < profile()->n_samples; sample++)
    if (fw_profile_event_index(profile(), sample) == FLAG &&
        fw_hit_time(profile(), sample) == SERVER_STRAY_NS)
      return sample;
  g_assert_not_reached();
}

/* The column of the window in which the timeline has drawn the stray hit. */
static double
find_stray_column(void)
{
  const FwBox *box = NULL;
  int width = gtk_widget_get_width(GTK_WIDGET(timeline()));
  int height = gtk_widget_get_height(GTK_WIDGET(timeline()));

  /* The box of a rare hit is the topmost, and begins three pixels before the hit. */
  for (int y = 0; y < height && !box; y += 4) {
    for (int x = 0; x < width && !box; x++) {
      box = fw_canvas_box_at(timeline(), x, y);
      if (box && box->item != stray_hit())
        box = NULL;
    }
  }
  g_assert_nonnull(box);
  return translate_x(timeline(), window, box->x + 3);
}

/* Whether a drag in the strip that begins at @column of the window selects the stray hit. */
static gboolean
drag_selects_stray(double column)
{
  go_to("timeline", FLAG, "value == 666");
  drag(total_lane(), translate_x(window, total_lane(), column), 10, 8, 0);
  await_that(filter_fits("*time in*"));
  drive_settle(window);
  return fw_document_get_selection(document)->n_samples == 1;
}

static void
check_alignment(void)
{
  FwCanvas *heatmap;
  double column, x;
  guint n_boxes = 0;

  go_to("timeline", FLAG, "");
  column = find_stray_column();
  g_assert_true(drag_selects_stray(column));
  g_assert_false(drag_selects_stray(column + 1));

  /* The heatmap has one cell, which is in that column too. */
  go_to("heatmap", ACCESSES, "addr == " G_STRINGIFY(SERVER_LONE_ADDRESS));
  heatmap = find_in(FW_TYPE_HEATMAP_AREA, FW_TYPE_CANVAS);
  x = translate_x(window, heatmap, column);
  for (int y = 0; y < gtk_widget_get_height(GTK_WIDGET(heatmap)); y++) {
    const FwBox *box = fw_canvas_box_at(heatmap, x + 0.5, y);

    if (box && box->width < 20)
      n_boxes++;
  }
  g_assert_cmpuint(n_boxes, >, 0);
}

static void
test_one_axis(void)
{
  const FwViewport *viewport = fw_time_axis_get_viewport(axis);
  FwCanvas *heatmap;
  double column;

  check_alignment();

  /* Zoom the heatmap at the stray hit's time. The other views follow, and the hit stays put. */
  go_to("timeline", FLAG, "");
  column = find_stray_column();
  go_to("heatmap", ACCESSES, "");
  heatmap = find_in(FW_TYPE_HEATMAP_AREA, FW_TYPE_CANVAS);
  input_point(heatmap, translate_x(window, heatmap, column), 5);
  shell("xdotool keydown ctrl click --repeat 4 --delay 0 %d keyup ctrl", BUTTON_WHEEL_UP);
  await_that(viewport->length < viewport->extent / 5);
  check_alignment();
  go_to("timeline", FLAG, "");
  g_assert_cmpfloat(fabs(find_stray_column() - column), <=, 5);

  input_click_on(drive_find(window, FW_TYPE_TIME_STRIP), "Show All*");
  await_that(viewport->length == viewport->extent);
}

static gboolean
pane_says(const char *glob)
{
  return input_find(drive_find(window, FW_TYPE_STACK_PANE), glob) != NULL;
}

/* The hit, the table, its title and the document are all about @event. */
static void
await_watchpoint(int event, const char *writer)
{
  const FwEvent *watchpoint = profile()->events->pdata[event];
  g_autofree char *title = g_strdup_printf("Writers of %s", watchpoint->name);
  FwTableView *table = drive_find(window, FW_TYPE_TABLE_VIEW);

  await_that(pane_says(writer));
  await_that(input_find(window, title) && input_find(table, writer));
  g_assert_true(fw_document_get_selection(document)->event == watchpoint);
}

static void
test_two_watchpoints(void)
{
  FwPlace link = {.view = "writers", .event = profile()->events->pdata[FLAG]};
  FwTableView *table;

  go_to("timeline", LIMIT, "");
  table = drive_find(window, FW_TYPE_TABLE_VIEW);
  await_watchpoint(LIMIT, "set_limit");
  click_box(timeline(), stray_hit(), NULL);
  await_watchpoint(FLAG, "scribble");
  g_assert_true(pane_says("flag: * → 666 *"));

  /* Both watchpoints were hit 0.4 ms before. */
  input_press("Left Left");
  await_watchpoint(LIMIT, "set_limit");

  link.function = fw_profile_leaf(profile(), profile()->stack[stray_hit()]);
  g_assert_true(fw_document_go_to(document, &link, NULL));
  await_watchpoint(FLAG, "scribble");
  input_click_on(table, "set_flag");
  await_watchpoint(FLAG, "set_flag");

  /* Among all hits, the table scrolls to the selected one. */
  click_box(timeline(), stray_hit(), NULL);
  await_watchpoint(FLAG, "scribble");
  input_click_on(window, "Every Hit");
  await_that(fw_table_view_get_table(table)->n_rows == 401);
  await_that(input_find(table, "666"));
}

/* The plots fill the timeline, and none of them needs scrolling. Returns the height of one. */
static double
measure_plots(void)
{
  FwTimelineArea *area = drive_find(window, FW_TYPE_TIMELINE_AREA);
  FwTimelineLayout layout = {.timeline = fw_timeline_area_get_timeline(area)};
  int room = gtk_widget_get_height(GTK_WIDGET(area));

  g_assert_cmpint(gtk_widget_get_height(GTK_WIDGET(timeline())), ==, room);
  fw_timeline_fit(&layout, room);
  g_assert_cmpfloat(fabs(fw_timeline_height(&layout) - room), <, 2);
  /* What is on the screen has that layout: the second track's lane is where it says. */
  g_assert_cmpfloat(fw_canvas_box_of(timeline(), stray_hit())->y, ==,
                    fw_timeline_track_top(&layout, 1) + 22);
  return layout.plot_height;
}

static void
test_plots_fill_the_page(void)
{
  double small;

  go_to("timeline", FLAG, "");
  small = measure_plots();
  input_resize(window, 1100, 760);
  g_assert_cmpfloat(measure_plots(), >, small + 20);
  input_resize(window, 800, 600);
}

/* A menu is open. */
static void
follow_link(const char *item, const char *view, const char *function, guint line, int event)
{
  const FwPlace *place;

  input_click_on(window, item);
  await_that(strcmp(fw_document_get_place(document)->view, view) == 0);
  place = fw_document_get_place(document);
  g_assert_cmpstr(place->function->name, ==, function);
  g_assert_cmpuint(place->line, ==, line);
  g_assert_cmpuint(place->event->index, ==, event);
}

static void
test_links(void)
{
  go_to("timeline", FLAG, "value == 666");
  input_click_on(drive_find(window, FW_TYPE_STACK_PANE), "scribble");
  follow_link("Show Callers", "callers", "scribble", SERVER_STRAY_LINE, FLAG);

  go_to("timeline", FLAG, "value == 666");
  input_click_on(drive_find(window, FW_TYPE_STACK_PANE), "scribble");
  follow_link("Show in Call Tree", "tree", "scribble", SERVER_STRAY_LINE, FLAG);
  g_assert_cmpstr(fw_document_get_place(document)->path, ==, "main;scribble");

  go_to("heatmap", ACCESSES, "");
  input_click_on(window, "Sharing");
  input_click_on(window, "Show the code or the callers*");
  follow_link("Show Callers", "callers", "bump", 11, ACCESSES);
  fw_document_go(document, -1);
  await_that(input_find(window, "Who Uses This Cache Line"));
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  desktop_start();
  adw_init();
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
  server_session("s.flamewatch");
  window = drive_new_window();
  fw_window_open(window, "s.flamewatch");
  input_resize(window, 800, 600);
  document = fw_session_page_get_document(drive_find(window, FW_TYPE_SESSION_PAGE));
  axis = fw_time_axis_of(document);

  g_test_add_func("/time-axis/picking-threads", test_picking_threads);
  g_test_add_func("/time-axis/threads-popover", test_threads_popover);
  g_test_add_func("/time-axis/resizing-strip", test_resizing_strip);
  g_test_add_func("/time-axis/one-axis", test_one_axis);
  g_test_add_func("/time-axis/two-watchpoints", test_two_watchpoints);
  g_test_add_func("/time-axis/plots-fill-the-page", test_plots_fill_the_page);
  g_test_add_func("/time-axis/links", test_links);
  return support_run(NULL);
}
