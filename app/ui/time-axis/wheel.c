#include "ui/time-axis/wheel.h"

#include <math.h>

#define ZOOM_PER_NOTCH 1.5
#define PAN_PER_NOTCH 0.1

/* A touchpad reports pixels, where a wheel reports notches. */
#define NOTCHES_PER_PIXEL 0.03

typedef struct {
  FwWheelFunc func;
  gpointer owner;
  double pointer_x, pointer_y; /* a scroll event does not say where it happened */
} Wheel;

static void
on_motion(GtkEventControllerMotion *controller, double x, double y, Wheel *wheel)
{
  wheel->pointer_x = x;
  wheel->pointer_y = y;
}

static gboolean
on_scroll(GtkEventControllerScroll *controller, double dx, double dy, Wheel *wheel)
{
  GdkModifierType modifiers =
      gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(controller));
  FwWheelStep step = {.factor = 1, .x = wheel->pointer_x, .y = wheel->pointer_y};

  if (gtk_event_controller_scroll_get_unit(controller) != GDK_SCROLL_UNIT_WHEEL) {
    dx *= NOTCHES_PER_PIXEL;
    dy *= NOTCHES_PER_PIXEL;
  }
  if (modifiers & GDK_CONTROL_MASK) {
    step.is_zoom = TRUE;
    step.factor = pow(ZOOM_PER_NOTCH, dy);
  } else if (modifiers & GDK_SHIFT_MASK) {
    step.across = (dx + dy) * PAN_PER_NOTCH;
  } else {
    step.across = dx * PAN_PER_NOTCH;
    step.down = dy * PAN_PER_NOTCH;
  }
  return wheel->func(wheel->owner, &step);
}

void
fw_wheel_follow(GtkWidget *widget, FwWheelFunc func, gpointer owner)
{
  GtkEventController *scroll =
      gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  GtkEventController *motion = gtk_event_controller_motion_new();
  Wheel *wheel = g_new(Wheel, 1);

  *wheel = (Wheel){.func = func, .owner = owner};
  g_object_set_data_full(G_OBJECT(widget), "fw-wheel", wheel, g_free);
  g_signal_connect(scroll, "scroll", G_CALLBACK(on_scroll), wheel);
  g_signal_connect(motion, "motion", G_CALLBACK(on_motion), wheel);
  gtk_widget_add_controller(widget, scroll);
  gtk_widget_add_controller(widget, motion);
}
