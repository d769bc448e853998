/* All that a recording is given once it has no privileges. Everything in it is borrowed. */
#pragma once

#include "recorder/attach.h"

typedef struct {
  const FwRequest *request;
  FwGrant grant;
  const FwCaller *caller;
  FwAttachment *attachment;
  GSocket *helper, *broker;
} FwRecordingSetup;
