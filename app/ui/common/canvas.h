/* Shows what a painter draws, and turns the pointer's movements into tooltips, clicks and drags.
 *
 * The canvas keeps the painting and its boxes until fw_canvas_repaint(). So a frame in which only
 * the pointer has moved costs one copy and one outline. */
#pragma once

#include "render/paint.h"
#include "ui/common/ui.h"

#define FW_TYPE_CANVAS (fw_canvas_get_type())
G_DECLARE_FINAL_TYPE(FwCanvas, fw_canvas, FW, CANVAS, GtkDrawingArea)

/* Only @paint is required. */
typedef struct {
  void (*paint)(gpointer owner, FwPen *pen, double width, double height);
  /* The tooltip of a box, in a new string; or NULL. */
  char *(*explain)(gpointer owner, guint32 item);
  /* Draws over the kept painting, in every frame. */
  void (*overlay)(gpointer owner, FwPen *pen, double width, double height);
  /* A drag with the first button has ended. For a click, @area has no width and no height. */
  void (*pick)(gpointer owner, const cairo_rectangle_t *area);
  /* The directions in which a drag selects. @drags_y counts only together with @drags_x. */
  gboolean drags_x;
  gboolean drags_y;
} FwPainter;

/* The canvas borrows @painter and @owner. */
void fw_canvas_set_painter(FwCanvas *self, const FwPainter *painter, gpointer owner);
void fw_canvas_repaint(FwCanvas *self);

/* Outlines the box at this point, as if the pointer were there. */
void fw_canvas_point(FwCanvas *self, double x, double y);

/* These find a box of the kept painting, and return NULL if there is none. */
const FwBox *fw_canvas_box_at(FwCanvas *self, double x, double y);
const FwBox *fw_canvas_box_of(FwCanvas *self, guint32 item);

/* Makes @clause a part of the session's filter, in place of an earlier pick of its kind. If Ctrl is
 * down in the click or drag that the painter's `pick` is answering, it joins that earlier pick. */
void fw_canvas_narrow(FwCanvas *self, const char *clause);

/* Draws nothing if @box is NULL. */
void fw_pen_outline(FwPen *pen, FwColour colour, const FwBox *box);
