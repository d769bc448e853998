/* Writes a selection for people and for other tools. Names stay text in every format, and numbers
 * follow the locale only in FW_FORMAT_TEXT. Any thread. */
#pragma once

#include "export/format.h"
#include "views/view.h"

#include <stdio.h>

typedef struct {
  FwFormat format;
  const FwView
      *view; /* it has the table or picture that the format holds; stacks and a page need none */
  FwViewOptions options;
  guint max_rows; /* of text; 0 for all */
  guint width;    /* of a picture; 0 for the default */
  gboolean is_dark;
  const char *verdict; /* of a gate, for the top of a page; or NULL */
} FwExport;

/* @selection comes from fw_view_select(). This fails only if the view cannot be made, and then
 * writes nothing. A failure to write is left in @out, for ferror(). */
gboolean fw_export_write(const FwExport *export, FwSelection *selection, FILE *out, GError **error);

/* The file appears whole or not at all, and never in the place of @session. */
gboolean fw_export_save(const FwExport *export, FwSelection *selection, const char *session,
                        const char *path, gboolean replace, GError **error);

/* Whether the output has the selection's warnings in its text, so that they need no repeating. */
gboolean fw_export_is_summary(const FwExport *export);
