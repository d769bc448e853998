/* Turns what the scheduler's programs write into typed records. One thread at a time. */
#pragma once

#include "bpf/waits/waits.h"
#include "capture/probe/probe.h"

/* Where a typed record is built, with room for the longest stack. */
typedef union {
  FwTypedWait wait;
  FwTypedWaker waker;
  guint8 room[sizeof(FwTypedWait) + (gsize)FW_WAITS_MAX_STACK];
} FwWaitDraft;

void fw_translate_wait(const struct fw_wait *record, FwWaitDraft *draft,
                       const FwRecordOutput *output);
void fw_translate_waker(const struct fw_waker *record, FwWaitDraft *draft,
                        const FwRecordOutput *output);
