/* Legends are whole in a language whose every text is far longer than the English one. This program
 * supplies that language, and takes the place of the function that draws text, to see each text. */
#include "tests/support/server-session.h"
#include "tests/support/support.h"

#include "render/heatmap.h"
#include "render/timeline.h"
#include "session/session.h"

#include <math.h>

/* With optimisation, the C library's header turns gettext() into dcgettext(). */
#undef gettext

#define WIDTH 640
#define HEIGHT 400
#define PADDING " WWWWW WWWWW WWWWW WWWWW"

static FwSelection *selection;
/* The texts that were drawn uncut and within the picture, each followed by a line end. */
static GString *whole_texts;

char *
gettext(const char *english)
{
  g_autofree char *longer = g_strconcat(english, PADDING, NULL);

  return (char *)g_intern_string(longer);
}

char *
dcgettext(const char *domain, const char *english, int category)
{
  /* GLib's own texts are the units of sizes. */
  if (g_strcmp0(domain, "glib20") == 0)
    return (char *)english;
  return gettext(english);
}

void
pango_cairo_show_layout(cairo_t *cr, PangoLayout *layout)
{
  double x, y;
  int width;

  pango_layout_get_pixel_size(layout, &width, NULL);
  cairo_get_current_point(cr, &x, &y);
  x += width;
  cairo_user_to_device(cr, &x, &y);
  if (!pango_layout_is_ellipsized(layout) && round(x) <= WIDTH)
    g_string_append_printf(whole_texts, "%s\n", pango_layout_get_text(layout));
}

/* Takes @picture. */
static void
assert_shows(FwPicture *picture, const char *glob)
{
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  cairo_t *cr = cairo_create(surface);
  g_auto(FwPen) pen = {0};

  g_string_truncate(whole_texts, 0);
  fw_pen_init(&pen, cr, &(FwStyle){0});
  picture->paint(picture, &pen, WIDTH, picture->height(picture, WIDTH));
  picture->free(picture);
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
  assert_matches(whole_texts->str, glob);
}

static void
assert_heatmap_shows(FwHeatColour colour, const char *glob)
{
  assert_shows(fw_heatmap_picture(selection, (FwHeatOptions){.colour = colour}), glob);
}

static void
test_heatmaps(void)
{
  assert_heatmap_shows(FW_COLOUR_COST, "*\nin a cell, logarithmic" PADDING "\n");
  assert_heatmap_shows(FW_COLOUR_LATENCY, "*, logarithmic" PADDING "\nNo latency" PADDING "\n");
  assert_heatmap_shows(FW_COLOUR_ACCESS, "*\nLoad*\nStore*\n(the largest*)" PADDING "\n");
}

/* At this width, an address and a size do not fit side by side. */
static void
test_band_sizes(void)
{
  assert_heatmap_shows(FW_COLOUR_COST, "*iB*");
}

static void
test_timeline(void)
{
  assert_shows(fw_timeline_picture(selection), "*\nFrom rare code" PADDING "\n*");
}

int
main(int argc, char **argv)
{
  g_autoptr(FwProfile) profile = NULL;
  int status;

  support_init(&argc, &argv);
  server_session("s");
  /* Real addresses have twelve digits. */
  sql("s", "UPDATE detail SET addr = addr + 0x555500000000");
  profile = fw_session_load("s", NULL, NULL);
  selection = fw_selection_new(profile, NULL, NULL);
  whole_texts = g_string_new(NULL);
  g_test_add_func("/legends/heatmaps", test_heatmaps);
  g_test_add_func("/legends/band-sizes", test_band_sizes);
  g_test_add_func("/legends/timeline", test_timeline);
  status = support_run(NULL);
  fw_selection_unref(selection);
  return status;
}
