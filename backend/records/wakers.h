/* The stacks of the typed records of waits, and of the threads that ended those waits. Private to
 * the decoder. One thread at a time. */
#pragma once

#include "model/typed-records.h"
#include "records/stacks.h"

/* @position as a sample with @values, and with its ip. It is the end of the record @header. */
FwRawSample fw_position_parse(const FwTypedHeader *header, const FwTypedPosition *position,
                              const FwValues *values);

typedef struct FwWakers FwWakers;

FwWakers *fw_wakers_new(void);
void fw_wakers_free(FwWakers *wakers);

/* Unwinds @waker, whose process @stacks has entered, and keeps its frames for the wait it ended. */
void fw_wakers_add(FwWakers *wakers, FwStacks *stacks, const struct perf_event_attr *attr,
                   const FwTypedWaker *waker);

/* The frames of the latest waker of thread @woken_tid, which the caller takes; or NULL. */
GPtrArray *fw_wakers_take(FwWakers *wakers, guint32 woken_tid);
