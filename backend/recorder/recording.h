/* The part of a recording that runs without privileges: from an attached capture to a finished
 * session. One thread. */
#pragma once

#include "protocol/status.h"
#include "recorder/attach.h"

typedef struct {
  const FwRequest *request;
  FwGrant grant;
  const FwCaller *caller;
  FwAttachment *attachment;
  GSocket *helper, *broker;
} FwRecordingSetup;

/* Tells the helper when it has started and how it goes on, and leaves the end in @status. */
void fw_recording_run(const FwRecordingSetup *setup, FwStatus *status);
