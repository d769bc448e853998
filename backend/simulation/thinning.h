/* Keeps a session small when the simulator sends more samples than it has room for. One process
 * samples at a rate that fits, but a command may run any number of them.
 *
 * A session may have 20 MB at once, and 1 MB more for each second. From that follows how many
 * samples of each kind the next moment can keep. A kind that sends N times as many keeps one in N
 * at random, with N times the weight, so totals stay right and rare kinds stay whole. One thread.
 */
#pragma once

#include "base/base.h"
#include "simulator/messages.h"

/* Who served an access, and whether it was prefetched. */
#define FW_THINNING_KINDS (2 * FW_N_SERVERS)

/* A zeroed struct keeps all. */
typedef struct {
  guint64 arrivals[FW_THINNING_KINDS]; /* since the last review */
  guint32 factors[FW_THINNING_KINDS];  /* N, or 0 */
  guint32 picks[FW_THINNING_KINDS];    /* the place of the kept sample in the current run */
} FwThinning;

/* What to multiply the weight of a sample of @kind by; 0 if it is to be left out. */
guint32 fw_thinning_decide(FwThinning *thinning, guint kind);

/* Call it a few times a second. The session has @n_samples in @bytes so far. */
void fw_thinning_review(FwThinning *thinning, guint64 elapsed_ns, guint64 bytes, guint64 n_samples);
