/* The writers behind fw_export_write(). */
#pragma once

#include "export/export.h"
#include "render/paint.h"

/* @max_rows is for text only. JSON is an array of objects. */
void fw_write_table(const FwTable *table, FwFormat format, guint max_rows, FILE *out);
void fw_write_summary(FwSelection *selection, FwFormat format, FILE *out);
void fw_write_folded(FwSelection *selection, FILE *out);
void fw_write_pprof(const FwSelection *selection, FILE *out);
void fw_write_picture(FwPicture *picture, const FwSelection *selection, const FwExport *export,
                      FILE *out);

/* In quotes, or `null`. */
void fw_write_json_string(const char *text, FILE *out);
