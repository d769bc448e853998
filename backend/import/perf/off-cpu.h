/* Makes waits from the samples of `perf record --off-cpu`. Private to this folder. One thread. */
#pragma once

#include "records/decoder.h"
#include "records/switches/wait-stacks.h"

/* perf gives its sums times from here on, only so that they come last. */
#define FW_OFF_CPU_SUM_TIME (G_MAXUINT64 << 32)

gboolean fw_off_cpu_is_stream(const FwStream *stream);

/* Fills in all of @wait but its event, from the sample @raw of such a stream. The wait for a sum
 * has neither a time nor a duration. FALSE if the sample is not valid. */
gboolean fw_off_cpu_read(FwDecoder *decoder, FwWaitStacks *stacks, const FwStream *stream,
                         const FwRawSample *raw, FwSample *wait);
