/* Makes a heatmap's rows, columns and classes, and finds each sample's. Private to the heatmap. */
#pragma once

#include "analysis/memory/heatmap.h"

#define FW_OUT_OF_SIGHT G_MAXUINT16

/* Each fills @lines, and gives each selected sample the index of its line, or FW_OUT_OF_SIGHT. */
void fw_axis_of_addresses(const FwHeatmap *heatmap, guint most, GArray *lines, guint16 *places);
void fw_axis_of_time(const FwHeatmap *heatmap, guint count, GArray *lines, guint16 *places);
void fw_axis_of_routes(const FwSelection *selection, GArray *lines, guint16 *places);
void fw_axis_of_latencies(const FwSelection *selection, GArray *lines, guint16 *places);

/* The busiest, and a last line for all others. */
typedef enum { FW_AXIS_FUNCTIONS, FW_AXIS_OBJECTS, FW_AXIS_THREADS } FwRankedAxis;
void fw_axis_of_busiest(const FwSelection *selection, FwRankedAxis axis, guint most, GArray *lines,
                        guint16 *places);
