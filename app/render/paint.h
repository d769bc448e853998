/* What the painters share. One painter draws a view in the window and into SVG or PNG. A pen is for
 * one thread. */
#pragma once

#include "base/base.h"

#include <pango/pangocairo.h>

typedef struct {
  double red, green, blue;
} FwColour;

typedef struct {
  gboolean is_dark;
  const PangoFontDescription *font; /* or NULL */
  gboolean is_high_contrast;
} FwStyle;

/* A rectangle that explains itself when the pointer is over it. */
typedef struct {
  float x, y, width, height;
  guint32 item; /* the painter's own number */
} FwBox;

/* The last of @boxes under the point, or NULL. */
const FwBox *fw_boxes_find(const GArray *boxes, double x, double y);

typedef struct {
  cairo_t *cr;
  PangoLayout *layout;
  gboolean is_dark, is_high_contrast;
  FwColour ink, faint_ink, paper, accent;
  double line_height;
  GArray *boxes; /* FwBox */
} FwPen;

void fw_pen_init(FwPen *pen, cairo_t *cr, const FwStyle *style);
void fw_pen_clear(FwPen *pen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwPen, fw_pen_clear)

FwColour fw_colour_hex(guint32 rgb);
FwColour fw_colour_mix(FwColour from, FwColour to, double part);
/* One of a few colours that stay apart for colour-blind eyes too. */
FwColour fw_colour_series(guint index);

void fw_pen_colour(FwPen *pen, FwColour colour);
void fw_pen_fill(FwPen *pen, FwColour colour, double x, double y, double width, double height);
void fw_pen_box(FwPen *pen, double x, double y, double width, double height, guint32 item);

/* One line of untrusted text, cut to @width, around the height @middle. @align is 0 for the left
 * and 1 for the right. Returns the width that it took. */
double fw_pen_text(FwPen *pen, FwColour colour, const char *text, double x, double middle,
                   double width, double align);

/* A swatch and its meaning. Returns where the next one starts. */
double fw_pen_legend(FwPen *pen, FwColour colour, const char *text, double x, double middle);

/* Ticks and labels below @y, for the time since the start that @x to @x + @width show. */
void fw_pen_time_axis(FwPen *pen, double from_ns, double to_ns, double x, double y, double width);

/* A view that can be exported. */
typedef struct FwPicture FwPicture;
struct FwPicture {
  double (*height)(FwPicture *picture, double width);
  void (*paint)(FwPicture *picture, FwPen *pen, double width, double height);
  char *(*explain)(FwPicture *picture, guint32 item); /* printable lines */
  void (*free)(FwPicture *picture);
};

static inline void
fw_picture_free(FwPicture *picture)
{
  picture->free(picture);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwPicture, fw_picture_free)
