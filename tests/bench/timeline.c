/* bench-timeline SESSION: prints the milliseconds of each frame while zooming in, with a lane for
 * each thread, in a window 1,920 pixels wide. */
#include "render/timeline.h"
#include "session/session.h"

#define WIDTH 1920

int
main(int argc, char **argv)
{
  g_autoptr(FwProfile) profile = fw_session_load(argv[1], NULL, NULL);
  g_autoptr(FwSelection) selection = fw_selection_new(profile, NULL, NULL);
  g_autoptr(FwTimeline) timeline = fw_timeline_new(selection);
  FwTimelineSight sight = {timeline, 0, (double)timeline->duration_ns, TRUE, 100};

  /* The first frame also loads the fonts. */
  for (int frame = -1; frame < 21; frame++) {
    guint64 start = fw_now_ns();
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, (int)fw_timeline_height(&sight));
    cairo_t *cr = cairo_create(surface);
    g_auto(FwPen) pen = {0};

    fw_pen_init(&pen, cr, &(FwStyle){0});
    fw_timeline_paint(&sight, &pen, WIDTH);
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    if (frame >= 0)
      g_print("%.2f\n", (double)(fw_now_ns() - start) / 1e6);
    sight.from_ns += (sight.to_ns - sight.from_ns) / 20;
  }
  return 0;
}
