/* Real pointer and key events, through the X server, for a window in this process. The window must
 * be the active one. Events arrive later, so follow each with await_that(). */
#pragma once

#include "tests/support/support.h"

#include <gtk/gtk.h>

/* Runs the main loop until @condition holds, for up to a minute. */
#define await_that(condition)                                                                      \
  for (gint64 since_ = g_get_monotonic_time(); !(condition);)                                      \
  input_take_turn(since_, G_STRLOC, #condition)
void input_take_turn(gint64 since, const char *where, const char *condition);

/* Waits until the window with this title is the active one. */
GtkWindow *input_await_window(const char *title);

/* Gives @window this size, and waits until it has that and the focus. */
void input_resize(gpointer window, int width, int height);

/* The widget in sight under @root that has the label or the tooltip @glob; or NULL. */
GtkWidget *input_find(gpointer root, const char *glob);

/* Where @widget is in its window, once that has settled. */
graphene_rect_t input_bounds(gpointer widget);

/* Whether no part of @widget has been scrolled away. */
gboolean input_is_in_sight(gpointer widget);

/* Moves the pointer to a point that is measured from the top left corner of @widget. */
void input_point(gpointer widget, double x, double y);

/* Clicks the middle of @widget, which may be in a popover. */
void input_click(gpointer widget, int button);
/* Waits for the widget that input_find() gives, and clicks it. */
void input_click_on(gpointer root, const char *glob);

/* @keys are in xdotool's spelling, with spaces between them. */
void input_press(const char *keys);
