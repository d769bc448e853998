/* The Timeline page: a lane for each thread, above the selected wait and its waker. */
#pragma once

#include "analysis/waits/chart-options.h"
#include "ui/document/document.h"

#define FW_TYPE_CHART_VIEW (fw_chart_view_get_type())
G_DECLARE_FINAL_TYPE(FwChartView, fw_chart_view, FW, CHART_VIEW, AdwBin)

GtkWidget *fw_chart_view_new(FwDocument *document);

/* For a picture of what it shows. */
FwChartOptions fw_chart_view_get_options(FwChartView *self);
