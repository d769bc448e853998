/* Gives each sample of a thread its stretch of time. For chart.c. */
#pragma once

#include "analysis/waits/chart.h"

/* Before, the slices are in any order, and each sample's is one nanosecond long. */
void fw_chart_arrange_slices(const FwChart *chart, FwChartThread *thread);
