#include "render/time-scale.h"

#include <math.h>

/* These are in pixels, but for the first. */
#define LABELS_PART 0.2
#define MIN_LABELS_WIDTH 168
#define MAX_LABELS_WIDTH 260
#define DIGIT_WIDTH 7.0
#define MIN_TICK_SPACING 90
#define TICK_LENGTH 4
#define TICK_LABEL_INDENT 3
#define TICK_LABEL_MIDDLE 10
#define MAX_TICK_LABEL_WIDTH 110

#define NS_PER_SECOND 1e9
#define NS_DIGITS 9

double
fw_time_left(double view_width)
{
  double wanted = CLAMP(view_width * LABELS_PART, MIN_LABELS_WIDTH, MAX_LABELS_WIDTH);

  return round(MIN(wanted, view_width / 2));
}

FwTimeScale
fw_time_scale_new(double from_ns, double to_ns, double view_width)
{
  double left = fw_time_left(view_width);

  return (FwTimeScale){
      .from_ns = from_ns,
      .to_ns = fmax(to_ns, from_ns + 1),
      .left = left,
      .width = fmax(view_width - left, 1),
  };
}

static double
ns_per_pixel(const FwTimeScale *scale)
{
  return (scale->to_ns - scale->from_ns) / scale->width;
}

double
fw_time_scale_x(const FwTimeScale *scale, double ns)
{
  return scale->left + (ns - scale->from_ns) / ns_per_pixel(scale);
}

double
fw_time_scale_ns(const FwTimeScale *scale, double x)
{
  return scale->from_ns + (x - scale->left) * ns_per_pixel(scale);
}

/* The smallest number from @least on that is 1, 2 or 5 times a power of ten. */
static double
round_step_up(double least)
{
  double power = pow(10, floor(log10(least)));

  if (least <= power)
    return power;
  if (least <= 2 * power)
    return 2 * power;
  if (least <= 5 * power)
    return 5 * power;
  return 10 * power;
}

/* How many decimals a number of seconds needs to show multiples of @step_ns. */
static int
count_decimals(double step_ns)
{
  /* The logarithm of a power of ten may come out just below a whole number. */
  const double rounding_error = 1e-9;
  int exponent = (int)floor(log10(step_ns) + rounding_error);

  return MAX(NS_DIGITS - exponent, 0);
}

static char *
format_seconds(double ns, double step_ns)
{
  return g_strdup_printf("%.*f s", count_decimals(fmax(step_ns, 1)), ns / NS_PER_SECOND);
}

char *
fw_time_scale_format(const FwTimeScale *scale, double ns)
{
  return format_seconds(ns, ns_per_pixel(scale));
}

void
fw_time_scale_paint(const FwTimeScale *scale, FwPen *pen, double y)
{
  double step_ns = round_step_up(fmax(ns_per_pixel(scale) * MIN_TICK_SPACING, 1));
  gint64 first = (gint64)ceil(scale->from_ns / step_ns);

  for (gint64 tick = first; (double)tick * step_ns < scale->to_ns; tick++) {
    double tick_ns = (double)tick * step_ns;
    double x = floor(fw_time_scale_x(scale, tick_ns));
    g_autofree char *label = format_seconds(tick_ns, step_ns);
    gboolean label_fits = scale->left + scale->width - x > DIGIT_WIDTH * (double)strlen(label);

    fw_pen_fill(pen, pen->faint_ink, x, y, 1, TICK_LENGTH);
    if (label_fits)
      fw_pen_text(pen, pen->faint_ink, label, x + TICK_LABEL_INDENT, y + TICK_LABEL_MIDDLE,
                  MAX_TICK_LABEL_WIDTH, 0);
  }
}
