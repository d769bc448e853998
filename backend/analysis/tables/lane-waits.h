/* Fills the time strip's lanes for a selection that has waits. Any thread. */
#pragma once

#include "analysis/select/time-use.h"
#include "analysis/tables/lanes.h"

/* A lane's selected time, divided by what it was used for. */
typedef struct {
  guint64 bins[FW_N_TIME_USES][FW_ACTIVITY_BINS];
} FwLaneUses;

/* Adds the time from @from_ns to @to_ns after the start to @filled, which is a copy of the array of
 * @lanes. Returns the uses of each lane. */
FwLaneUses *fw_lanes_add_waits(const FwLanes *lanes, FwLane *filled, const FwSelection *selection,
                               double from_ns, double to_ns);

/* Such as "Lock 73.4%, On CPU 26.6%". NULL if the lane is empty. */
char *fw_lane_uses_describe(const FwLaneUses *uses);
