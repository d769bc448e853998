/* The formats that a selection can be written in. Any thread. */
#pragma once

#include "base/base.h"

typedef enum {
  FW_FORMAT_TEXT,
  FW_FORMAT_CSV,
  FW_FORMAT_JSON,
  FW_FORMAT_FOLDED,
  FW_FORMAT_PPROF,
  FW_FORMAT_SVG,
  FW_FORMAT_PNG,
  FW_FORMAT_HTML,
  FW_N_FORMATS
} FwFormat;

/* What a file of some format holds. These are bits, so that a command can accept several. */
typedef enum {
  FW_CONTENT_TABLE = 1 << 0,
  FW_CONTENT_STACKS = 1 << 1,
  FW_CONTENT_PICTURE = 1 << 2,
  FW_CONTENT_PAGE = 1 << 3, /* several views together */
} FwContent;

FwContent fw_format_content(FwFormat format);

/* A format's name is also the ending of its files. FALSE if none is called @name. */
gboolean fw_format_find(const char *name, FwFormat *format);

/* The names of the formats that hold one of @contents. */
GStrv fw_format_names(FwContent contents);
