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
  FwColour ink, faint_ink; /* for text and lines */
  FwColour paper;          /* the background */
  FwColour accent;
  double line_height;
  GArray *boxes; /* FwBox */
} FwPen;

void fw_pen_init(FwPen *pen, cairo_t *cr, const FwStyle *style);
void fw_pen_clear(FwPen *pen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwPen, fw_pen_clear)

FwColour fw_colour_hex(guint32 rgb);
/* @part runs from 0, for only @from, to 1, for only @to. */
FwColour fw_colour_mix(FwColour from, FwColour to, double part);
/* One of a few colours that stay apart for colour-blind eyes too. */
FwColour fw_colour_series(guint index);

void fw_pen_colour(FwPen *pen, FwColour colour);
void fw_pen_fill(FwPen *pen, FwColour colour, double x, double y, double width, double height);
/* Paints nothing, but adds to the pen's boxes. */
void fw_pen_box(FwPen *pen, double x, double y, double width, double height, guint32 item);

/* Paints one line of untrusted text, cut to @width and centred on the height @middle. @align is 0
 * for the left and 1 for the right. Returns the width that the text took. */
double fw_pen_text(FwPen *pen, FwColour colour, const char *text, double x, double middle,
                   double width, double align);

/* The width that all of @text would take. */
double fw_pen_measure(const FwPen *pen, const char *text);

/* For text that must be read whole, however long its translation: it is made smaller, where
 * fw_pen_text() would cut it. Returns the width that it took. */
double fw_pen_whole_text(FwPen *pen, FwColour colour, const char *text, double x, double middle,
                         double width);

/* In pixels: the side of a legend's swatch, and how far to the right of its left edge its text is.
 */
#define FW_SWATCH_SIZE 10
#define FW_LEGEND_INDENT 15

/* Paints a swatch. Returns the x at which its text starts. */
double fw_pen_swatch(FwPen *pen, FwColour colour, double x, double middle);

/* Paints a swatch and its meaning. Returns the x at which the next one starts. */
double fw_pen_legend(FwPen *pen, FwColour colour, const char *text, double x, double middle);

/* A small triangle around a point. It points to the right if @is_folded, and otherwise down. */
void fw_pen_fold_arrow(FwPen *pen, gboolean is_folded, double x, double y);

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
