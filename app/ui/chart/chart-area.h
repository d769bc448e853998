/* The lanes of the Timeline, on the document's time axis. It emits "sample-chosen" with the number
 * of a wait or a sample that the user has clicked or stepped to. */
#pragma once

#include "analysis/waits/chart-options.h"
#include "render/chart-layout.h"
#include "ui/document/document.h"

#define FW_TYPE_CHART_AREA (fw_chart_area_get_type())
G_DECLARE_FINAL_TYPE(FwChartArea, fw_chart_area, FW, CHART_AREA, AdwBin)

void fw_chart_area_set_document(FwChartArea *self, FwDocument *document);

/* It borrows @chart, and loses its mark. The chart before must still exist, since the same threads
 * stay open. */
void fw_chart_area_set_chart(FwChartArea *self, const FwChart *chart);
void fw_chart_area_set_mark(FwChartArea *self, FwChartMark mark);

/* Opens the lane of the mark's thread, and scrolls to it. */
void fw_chart_area_open_marked(FwChartArea *self);

/* Its chart is NULL until one is set. */
FwChartLayout fw_chart_area_get_layout(FwChartArea *self);
/* For a picture of what it shows. */
FwChartOptions fw_chart_area_get_options(FwChartArea *self);
