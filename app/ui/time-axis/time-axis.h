/* The time that is in sight. A document has one axis, which all of its views share, so they zoom
 * and pan together. Zooming changes what is drawn, and never which samples are selected.
 *
 * To join it, a view paints on a canvas that is FW_TIME_MARGIN from both sides of its page, places
 * times with fw_time_axis_get_scale(), and calls fw_time_axis_attach(). It then agrees with the
 * others to the pixel.
 *
 * The axis emits "changed" when the time in sight has changed. Main thread. */
#pragma once

#include "render/time-scale.h"
#include "ui/common/canvas.h"
#include "ui/document/document.h"
#include "ui/time-axis/viewport.h"
#include "ui/time-axis/wheel.h"

#define FW_TIME_MARGIN 12

/* What one press of a key or a button does: a factor of the time in sight, and a part of it. */
#define FW_ZOOM_STEP 2.0
#define FW_KEY_PAN 0.25

#define FW_TYPE_TIME_AXIS (fw_time_axis_get_type())
G_DECLARE_FINAL_TYPE(FwTimeAxis, fw_time_axis, FW, TIME_AXIS, GObject)

/* The document owns it. */
FwTimeAxis *fw_time_axis_of(FwDocument *document);

/* It counts nanoseconds since the start of the recording. */
const FwViewport *fw_time_axis_get_viewport(FwTimeAxis *self);
FwTimeScale fw_time_axis_get_scale(FwTimeAxis *self, FwCanvas *canvas);

/* The part of the viewport that is at @x on @canvas. */
double fw_time_axis_part_at(FwTimeAxis *self, FwCanvas *canvas, double x);

/* These do what their namesakes in viewport.h do. */
void fw_time_axis_zoom(FwTimeAxis *self, double factor, double anchor);
void fw_time_axis_pan(FwTimeAxis *self, double distance);
void fw_time_axis_reveal(FwTimeAxis *self, double ns);

/* Shows @length_ns around @middle_ns, as far as the axis allows. */
void fw_time_axis_show(FwTimeAxis *self, double middle_ns, double length_ns);

/* For a scrollbar. The axis owns it. */
GtkAdjustment *fw_time_axis_get_adjustment(FwTimeAxis *self);

/* Whether the filter has a range of time, and zooming to that range. */
gboolean fw_time_axis_has_range(FwTimeAxis *self);
void fw_time_axis_show_range(FwTimeAxis *self);

/* Gives @canvas its margins, and repaints it when the axis changes. While the pointer is over one
 * attached canvas, the axis knows the time there, and all of them draw their overlays again. */
void fw_time_axis_attach(FwTimeAxis *self, FwCanvas *canvas);

/* For an attached canvas that has something other than time across it for now. */
void fw_time_axis_set_timeless(FwCanvas *canvas, gboolean is_timeless);

/* For the overlay of an attached canvas: a line from @top to @bottom, at the pointer's time. */
void fw_time_axis_paint_pointer(FwTimeAxis *self, FwCanvas *canvas, FwPen *pen, double top,
                                double bottom);
/* FALSE if the pointer is over no time. */
gboolean fw_time_axis_get_pointer(FwTimeAxis *self, double *ns);

/* Makes the wheel zoom and pan over @canvas. Steps up and down go to the widgets around. */
void fw_time_axis_follow_wheel(FwTimeAxis *self, FwCanvas *canvas);

/* Answers +, - and Home. What is at the part @anchor stays there. FALSE for other keys. */
gboolean fw_time_axis_answer_key(FwTimeAxis *self, guint key, double anchor);

/* Picks the time between two parts of the viewport for the session's filter. If no time lies
 * between them, as after a click, this does nothing and returns FALSE. */
gboolean fw_time_axis_pick(FwTimeAxis *self, FwCanvas *canvas, double from, double to);
/* The same for a painter's @drag. */
gboolean fw_time_axis_pick_drag(FwTimeAxis *self, FwCanvas *canvas, const cairo_rectangle_t *drag);

/* For a canvas that always has time across it: gives it @painter, attaches it, and makes it follow
 * the wheel. Returns the axis of @document. */
FwTimeAxis *fw_time_axis_join(FwDocument *document, FwCanvas *canvas, const FwPainter *painter,
                              gpointer owner);
