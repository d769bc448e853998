/* A summary as a page of text, or as one JSON object. Any thread. */
#pragma once

#include "analysis/summary/summary.h"
#include "export/format.h"

#include <stdio.h>

/* @summary is that of @selection. @format is FW_FORMAT_TEXT or FW_FORMAT_JSON. In text, @max_rows
 * limits the tables of what costs most; with 0, each has its usual length. */
void fw_write_summary(const FwSummary *summary, FwSelection *selection, FwFormat format,
                      guint max_rows, FILE *out);
