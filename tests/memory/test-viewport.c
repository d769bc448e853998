/* The arithmetic of zooming and panning. */
#include "ui/time-axis/viewport.h"

#include <math.h>

#define EXTENT 1000
#define SHORTEST 10

#define assert_shows(viewport, from, to)                                                           \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_assert_cmpfloat_with_epsilon((viewport).start, from, 1e-9);                                  \
    g_assert_cmpfloat_with_epsilon(fw_viewport_end(&(viewport)), to, 1e-9);                        \
  }                                                                                                \
  G_STMT_END

/* It shows 400 to 600. */
static FwViewport
middle_fifth(void)
{
  FwViewport viewport = fw_viewport_new(EXTENT, SHORTEST);

  fw_viewport_zoom(&viewport, 0.2, 0.5);
  return viewport;
}

static void
test_zoom(void)
{
  FwViewport viewport = middle_fifth();

  assert_shows(viewport, 400, 600);
  fw_viewport_zoom(&viewport, 0.5, 0.25);
  assert_shows(viewport, 425, 525);
  fw_viewport_zoom(&viewport, 2, 0.25);
  assert_shows(viewport, 400, 600);

  /* An anchor outside the viewport, as over the labels, holds the nearest end. */
  fw_viewport_zoom(&viewport, 0.5, -3);
  assert_shows(viewport, 400, 500);
}

static void
test_zoom_limits(void)
{
  FwViewport viewport = middle_fifth();
  FwViewport tiny = fw_viewport_new(1, SHORTEST);

  fw_viewport_zoom(&viewport, 0, 1);
  assert_shows(viewport, 600 - SHORTEST, 600);
  fw_viewport_zoom(&viewport, 50, 0);
  assert_shows(viewport, 500, EXTENT);
  fw_viewport_zoom(&viewport, INFINITY, 0.3);
  assert_shows(viewport, 0, EXTENT);

  fw_viewport_zoom(&tiny, 0.5, 0.5);
  assert_shows(tiny, 0, 1);
}

static void
test_pan(void)
{
  FwViewport viewport = middle_fifth();

  fw_viewport_pan(&viewport, 0.25);
  assert_shows(viewport, 450, 650);
  g_assert_cmpfloat_with_epsilon(fw_viewport_hidden_before(&viewport), 0.45, 1e-9);
  g_assert_cmpfloat_with_epsilon(fw_viewport_hidden_after(&viewport), 0.35, 1e-9);
  fw_viewport_pan(&viewport, 100);
  assert_shows(viewport, 800, EXTENT);
  fw_viewport_move_to(&viewport, -5);
  assert_shows(viewport, 0, 200);
}

static void
test_reveal(void)
{
  FwViewport viewport = middle_fifth();

  fw_viewport_reveal(&viewport, 400);
  assert_shows(viewport, 400, 600);
  fw_viewport_reveal(&viewport, 600);
  assert_shows(viewport, 500, 700);
  fw_viewport_reveal(&viewport, 1);
  assert_shows(viewport, 0, 200);
}

static void
test_conversions(void)
{
  FwViewport viewport = middle_fifth();

  g_assert_cmpfloat(fw_viewport_position_at(&viewport, 0.25), ==, 450);
  g_assert_cmpfloat(fw_viewport_position_at(&viewport, -1), ==, 400);
  g_assert_cmpfloat(fw_viewport_position_at(&viewport, 2), ==, 600);
  g_assert_cmpfloat(fw_viewport_part_at(&viewport, 450), ==, 0.25);
  g_assert_cmpfloat(fw_viewport_part_at(&viewport, 200), ==, -1);
}

/* An hour in nanoseconds, zoomed down to microseconds, is as far as rounding is ever stretched. */
static void
test_stays_on_axis(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  FwViewport viewport = fw_viewport_new(3600e9, 20000);

  for (int step = 0; step < 100000; step++) {
    fw_viewport_zoom(&viewport, exp(g_rand_double_range(random, -3, 3)), g_rand_double(random));
    fw_viewport_pan(&viewport, g_rand_double_range(random, -2, 2));
    g_assert_cmpfloat(viewport.start, >=, 0);
    g_assert_cmpfloat(viewport.length, >=, viewport.shortest);
    g_assert_cmpfloat(fw_viewport_end(&viewport), <, viewport.extent + 1);
    g_assert_cmpfloat(fw_viewport_hidden_after(&viewport), >=, 0);
  }
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/viewport/zoom", test_zoom);
  g_test_add_func("/viewport/zoom-limits", test_zoom_limits);
  g_test_add_func("/viewport/pan", test_pan);
  g_test_add_func("/viewport/reveal", test_reveal);
  g_test_add_func("/viewport/conversions", test_conversions);
  g_test_add_func("/viewport/stays-on-axis", test_stays_on_axis);
  return g_test_run();
}
