/* A view's picture as an SVG or PNG file, with the captions that it needs to stand alone. Any
 * thread. */
#pragma once

#include "export/picture.h"
#include "views/view.h"

/* What a reader who has only the picture needs to know. The first line is the heading. */
GPtrArray *fw_make_captions(const FwView *view, const FwSelection *selection);

/* @selection comes from fw_view_select(). */
gboolean fw_write_picture_view(const FwView *view, FwSelection *selection,
                               const FwViewOptions *options, const FwPictureFile *file, FILE *out,
                               GError **error);
