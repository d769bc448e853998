/* Puts the cells of a heatmap into words: as a filter, and as a tooltip. Any thread. */
#pragma once

#include "analysis/memory/heatmap.h"

/* A filter for the cells from @first to @last, which are opposite corners. */
char *fw_heatmap_clause(const FwHeatmap *heatmap, guint32 first, guint32 last);

/* Printable lines that say where @cell is and what it holds. */
char *fw_heatmap_explain(const FwHeatmap *heatmap, guint32 cell);

/* Why the session cannot fill these rows or colours, and how to record one that can; or NULL. */
const char *fw_heatmap_why_lacking(const FwHeatmap *heatmap);
