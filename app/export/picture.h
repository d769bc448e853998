/* A picture as an SVG or PNG file, under some lines of captions. Any thread. */
#pragma once

#include "export/format.h"
#include "render/paint.h"

#include <stdio.h>

typedef struct {
  FwFormat format; /* FW_FORMAT_SVG or FW_FORMAT_PNG */
  guint width;     /* in pixels; 0 for the default */
  gboolean is_dark;
} FwPictureFile;

/* The first of @captions is the heading. */
void fw_write_picture(FwPicture *picture, const GPtrArray *captions, const FwPictureFile *file,
                      FILE *out);
