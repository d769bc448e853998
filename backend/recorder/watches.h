/* Knows at each moment what every watchpoint is watching, and in which processes. It lets only the
 * hits on those bytes through, writes the spans, and gives each watchpoint its caveat. One thread.
 */
#pragma once

#include "capture/perf/source.h"
#include "live/filter-sink.h"
#include "records/decoder.h"
#include "session/writer.h"

typedef struct FwWatches FwWatches;

/* It borrows all three, and must outlive the use of @decoder. */
FwWatches *fw_watches_new(FwDecoder *decoder, FwWriter *writer, FwFilterSink *filter_sink);
void fw_watches_free(FwWatches *watches);

/* @streams are those of the parts of @source. @pid is the target's process, or 0. */
void fw_watches_add(FwWatches *watches, const FwSource *source, FwEvent *event,
                    FwStream *const *streams, guint32 pid);

void fw_watches_start(FwWatches *watches, guint64 start_ns);

/* Brings the events' caveats up to date. */
void fw_watches_account(FwWatches *watches, guint64 now_ns);
