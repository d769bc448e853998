/* Turns the traps of one live watchpoint into hits: the instruction that made the access, and the
 * value. One thread at a time. */
#pragma once

#include "model/typed-records.h"
#include "model/watch-feedback.h"
#include "records/stacks.h"

typedef struct FwHits FwHits;

/* It borrows both. @feedback is NULL if no probe observes the traps. */
FwHits *fw_hits_new(const FwWatch *watch, FwWatchFeedback *feedback);
void fw_hits_free(FwHits *hits);

/* For a steered watchpoint, which watches other bytes from here on. It borrows @watch. */
void fw_hits_move(FwHits *hits, const FwWatch *watch);

/* What a scalar held in process @pid when the watch began. */
void fw_hits_set_initial(FwHits *hits, guint32 pid, guint64 bytes);

/* What the probe saw at the trap whose sample comes next. */
void fw_hits_observe(FwHits *hits, const FwTypedHit *observed);

/* Fills in @raw. FALSE if it is no new access: the last one as another debug register saw it, or a
 * retry that the trap itself has caused. */
gboolean fw_hits_complete(FwHits *hits, FwStacks *stacks, const struct perf_event_attr *attr,
                          FwRawSample *raw);
