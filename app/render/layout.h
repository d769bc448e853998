/* Paints a layout: a map of its bytes with a row for each cache line, a list of its fields, and its
 * notes. The item of each box is the index of a row of the layout. Any thread. */
#pragma once

#include "analysis/memory/layout.h"
#include "render/paint.h"

double fw_layout_height(const FwLayout *layout, double width);
void fw_layout_paint(const FwLayout *layout, FwPen *pen, double width);

/* The rows that the list has, as guint. It leaves out the insides of what has no samples, and the
 * end of a very long layout. */
GArray *fw_layout_listed_rows(const FwLayout *layout);

/* The error is that of fw_layout_new(). */
FwPicture *fw_layout_picture(FwSelection *selection, FwLayoutOptions options, GError **error);
