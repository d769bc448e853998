/* bench-chart WAITS: writes the session "synthetic" with that many waits, and times the Timeline's
 * painter on it. Each line of its output has a name and a number of milliseconds of CPU time:
 *
 *   index     from a selection to the chart
 *   closed    a frame of panning with all lanes closed, for each zoom down to microseconds
 *   open      the same with all lanes open */
#include "tests/support/relay-session.h"

#include "analysis/tables/activity.h"
#include "render/chart.h"
#include "session/session.h"

#include <time.h>

#define N_THREADS 40
#define FRAMES 5
#define PAN_DISTANCE 0.05
#define SHORTEST_NS 20000

/* The area that the lanes get in a window of 1,920 by 1,080 pixels. */
#define WIDTH 1720
#define HEIGHT 760

static double
milliseconds_since(clock_t start)
{
  return (double)(clock() - start) * 1000 / CLOCKS_PER_SEC;
}

/* As the window's canvas does. */
static void
paint_frame(const FwChartLayout *layout)
{
  cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
  cairo_t *cr = cairo_create(image);
  g_auto(FwPen) pen = {0};

  fw_pen_init(&pen, cr, &(FwStyle){0});
  g_array_unref(fw_chart_paint(layout, &pen, WIDTH, HEIGHT, 1));
  cairo_destroy(cr);
  cairo_surface_destroy(image);
}

static void
time_pans(const FwChart *chart, const char *name, FwLaneState state)
{
  guint64 duration = fw_profile_duration(chart->selection->profile);
  guint8 lanes[N_THREADS];
  FwChartLayout layout = {.chart = chart, .lanes = lanes, .to_ns = (double)duration};

  memset(lanes, state, sizeof lanes);
  paint_frame(&layout); /* loads the font */
  for (guint64 length = duration; length >= SHORTEST_NS; length /= 2) {
    clock_t start = clock();

    for (int frame = 0; frame < FRAMES; frame++) {
      layout.from_ns = (double)(duration - length) / 3 + (double)length * frame * PAN_DISTANCE;
      layout.to_ns = layout.from_ns + (double)length;
      paint_frame(&layout);
    }
    g_print("%s %.2f\n", name, milliseconds_since(start) / FRAMES);
  }
}

int
main(int argc, char **argv)
{
  g_autoptr(FwProfile) profile = NULL;
  g_autoptr(FwSelection) selection = NULL;
  g_autoptr(FwChart) chart = NULL;
  clock_t start;

  relay_crowded_session("synthetic", N_THREADS, g_ascii_strtoull(argv[1], NULL, 10));
  profile = fw_session_load("synthetic", NULL, NULL);
  selection = fw_selection_new(profile, NULL, NULL);
  start = clock();
  chart = fw_chart_new(selection);
  g_print("index %.2f\n", milliseconds_since(start));
  time_pans(chart, "closed", FW_LANE_CLOSED);
  time_pans(chart, "open", FW_LANE_OPEN);
  return 0;
}
