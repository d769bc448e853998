/* The part of a recording that runs without privileges: from an attached capture to a finished
 * session. One thread. */
#pragma once

#include "protocol/status.h"
#include "recorder/setup.h"

/* Sends the helper a status at the start and at each commit, and leaves the last one in @status. */
void fw_recording_run(const FwRecordingSetup *setup, FwStatus *status);
