/* Paints how many blocks have each size and each lifetime, as two small histograms side by side.
 * Both are painted from a table of analysis/allocations/distribution.h, whose rows are the boxes'
 * items.
 */
#pragma once

#include "analysis/tables/table.h"
#include "render/paint.h"

void fw_heap_paint_histograms(const FwTable *distribution, FwPen *pen, double width, double height);

/* Printable lines. */
char *fw_heap_explain_bar(const FwTable *distribution, guint row);
