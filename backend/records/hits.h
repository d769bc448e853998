/* Turns a watchpoint's trap into a hit: the instruction that made the access, and the value.
 *
 * The trap comes after the access. By then another thread may have written again, so memory is only
 * second best: a plain move's value is taken from the thread's own registers. One thread at a time.
 */
#pragma once

#include "bpf/sampler/sampler.h"
#include "records/stacks.h"

typedef struct FwHits FwHits;

/* It borrows @watch. @state is shared with the BPF program, and may be NULL. With @may_teach, all
 * threads that are watched have the same code, so that program is told of the stores that were
 * decoded. */
FwHits *fw_hits_new(const FwWatch *watch, struct fw_watch_state *state, gboolean may_teach);
void fw_hits_free(FwHits *hits);

/* What a scalar held in process @pid when the watch began. */
void fw_hits_set_initial(FwHits *hits, guint32 pid, guint64 bytes);

/* What BPF saw at the next trap. */
void fw_hits_note(FwHits *hits, const struct fw_hit *note);

/* Fills in @raw. FALSE if it is the same access as the last, seen by another debug register. */
gboolean fw_hits_complete(FwHits *hits, FwStacks *stacks, const struct perf_event_attr *attr,
                          FwRawSample *raw);
