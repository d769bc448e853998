/* Shows what a painter draws. The drawing is kept, so that hovering repaints only an outline. */
#pragma once

#include "render/paint.h"
#include "ui/common/ui.h"

#define FW_TYPE_CANVAS (fw_canvas_get_type())
G_DECLARE_FINAL_TYPE(FwCanvas, fw_canvas, FW, CANVAS, GtkDrawingArea)

/* All but @paint are optional. */
typedef struct {
  void (*paint)(gpointer owner, FwPen *pen, double width, double height);
  char *(*explain)(gpointer owner, guint32 item);
  void (*overlay)(gpointer owner, FwPen *pen, double width, double height); /* on every frame */
  /* A drag with the first button has ended; or it was a click, and @area has no size. */
  void (*pick)(gpointer owner, const cairo_rectangle_t *area);
  gboolean drags_x, drags_y; /* in which directions a drag selects */
} FwPainter;

void fw_canvas_set_painter(FwCanvas *self, const FwPainter *painter, gpointer owner);
void fw_canvas_repaint(FwCanvas *self);

/* Outlines the box that is there, as the pointer does. */
void fw_canvas_point(FwCanvas *self, double x, double y);

/* Of the last painting; NULL if there is none. */
const FwBox *fw_canvas_box_at(FwCanvas *self, double x, double y);
const FwBox *fw_canvas_box_of(FwCanvas *self, guint32 item);

void fw_pen_outline(FwPen *pen, FwColour colour, const FwBox *box);
