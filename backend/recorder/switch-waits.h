/* The waits of a recording without BPF, which come from the kernel's context-switch records. The
 * recorder's main thread only. */
#pragma once

#include "recorder/setup.h"
#include "records/decoder.h"

typedef struct FwSwitchWaits FwSwitchWaits;

/* It borrows all its arguments. @sink gets the waits of @source, as samples of @event. Free it
 * after that sink has finished. */
FwSwitchWaits *fw_switch_waits_new(FwDecoder *decoder, const FwSource *source, FwEvent *event,
                                   FwSink *sink);
void fw_switch_waits_free(FwSwitchWaits *waits);

/* Call this once the counters are enabled, and before the first record is decoded. */
void fw_switch_waits_start(FwSwitchWaits *waits, const FwRecordingSetup *setup, guint64 start_ns);

/* Delivers the waits that no loss can put in doubt any more. */
void fw_switch_waits_release(FwSwitchWaits *waits, guint64 now);

/* Call this after the last record. It may add allocated text to @notes. */
void fw_switch_waits_finish(FwSwitchWaits *waits, guint64 end_ns, GPtrArray *notes);
