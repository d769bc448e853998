/* Cuts address bands into the rows of a heatmap. One thread at a time may fill an axis. */
#pragma once

#include "analysis/memory/heat-axes.h"

/* Fills @axis with about @n_rows rows, for the part of @bands from @top to @bottom. Those two are
 * places on the whole axis, from 0 to 1. */
void fw_heat_axis_of_addresses(FwHeatAxis *axis, const FwBands *bands, double top, double bottom,
                               guint n_rows);
