/* What a session says about how it was recorded. The notes are for the user, and are added to
 * @notes as allocated text. */
#pragma once

#include "recorder/setup.h"
#include "records/stacks.h"
#include "session/writer.h"

void fw_describe_start(const FwRecordingSetup *setup, FwWriter *writer, GPtrArray *notes);
void fw_describe_outcome(const FwSource *source, const FwEvent *event, GPtrArray *notes);
void fw_describe_end(const FwCapture *capture, const FwStacks *stacks, GPtrArray *notes);
