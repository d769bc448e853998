/* Writes a selection for people and for other tools. Names stay text in every format, and numbers
 * follow the locale only in FW_FORMAT_TEXT. A failure to write is left in @out. Any thread. */
#pragma once

#include "analysis/calls/tree.h"
#include "analysis/memory/heatmap.h"
#include "analysis/tables/table.h"

#include <stdio.h>

typedef enum {
  FW_FORMAT_TEXT,
  FW_FORMAT_CSV,
  FW_FORMAT_JSON,
  FW_FORMAT_FOLDED,
  FW_FORMAT_PPROF,
  FW_FORMAT_SVG,
  FW_FORMAT_PNG
} FwFormat;

/* By FwFormat, then NULL. */
extern const char *const fw_format_names[];

typedef struct {
  FwFormat format;
  const char
      *view; /* "changes", one of fw_named_tables(), or of fw_picture_names, as the format needs */
  guint max_rows; /* of text; 0 for all */
  FwTreeOptions tree;
  FwHeatOptions heat;
  guint width; /* of a picture; 0 for the usual */
  gboolean is_dark;
} FwExport;

/* It ends with NULL. */
extern const char *const fw_picture_names[];

void fw_export_write(const FwExport *export, FwSelection *selection, FILE *out);

/* The file appears whole or not at all, and never in the place of @session. */
gboolean fw_export_save(const FwExport *export, FwSelection *selection, const char *session,
                        const char *path, gboolean replace, GError **error);
