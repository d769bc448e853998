/* Measures how much of each recorded process is in RAM, for a session with a heap. One thread. */
#pragma once

#include "records/decoder.h"
#include "session/writer.h"

/* A zeroed struct measures at the first call. */
typedef struct {
  guint64 next_ns;
} FwResidentPoll;

/* Adds the sizes of the processes that run, as far as @decoder knows, unless it is too early for
 * that. Call it often. */
void fw_resident_poll(FwResidentPoll *poll, FwDecoder *decoder, FwWriter *writer);
