/* A slice is the stretch of a thread's time that one wait or one sample has in a chart. Any thread.
 */
#pragma once

#include "analysis/select/time-use.h"

/* What a thread is doing in a slice: an FwTimeUse, unless the filter leaves the slice out. */
enum { FW_STATE_RUNNING = FW_USE_RUNNING, FW_STATE_FILTERED_OUT = FW_N_TIME_USES, FW_N_STATES };

/* The order in which they are drawn and listed. */
static inline guint
fw_state_at(guint place)
{
  return place < FW_N_TIME_USES ? fw_time_use_at(place) : FW_STATE_FILTERED_OUT;
}

typedef struct {
  guint64 start_ns, end_ns; /* at least a nanosecond apart */
  guint32 sample;
  guint8 state;
  guint8 is_wait, is_selected;
  guint8 is_drawn; /* a short wait that was kept by chance */
} FwSlice;

/* Sorts the slices of one thread, and gives each sample of the event @sampled its time; until then
 * it has a nanosecond. @sampled is NULL if all are waits. Returns how many slices are left. */
guint32 fw_slices_arrange(FwSlice *slices, guint32 n_slices, const FwProfile *profile,
                          const FwEvent *sampled);

/* How many of some consecutive @slices have ended by @ns. */
guint32 fw_slices_count_ended(const FwSlice *slices, guint32 n_slices, guint64 ns);
