/* A chart as a picture to export. */
#pragma once

#include "analysis/waits/chart-options.h"
#include "analysis/waits/chart.h"
#include "render/paint.h"

/* Fails if the session does not say when its samples were taken. */
FwPicture *fw_chart_picture(FwSelection *selection, const FwChartOptions *options, GError **error);
