/* What the decoder of a watchpoint's hits tells, and asks of, the probe that observes them. The
 * functions are called on the decoder's thread. */
#pragma once

#include <glib.h>

/* An instruction that writes (source | immediate) >> shift to a watched scalar whenever
 * base + index * scale equals @register_sum. Registers have perf's numbers, or are FW_NO_REGISTER.
 */
typedef struct {
  guint64 ip; /* where its trap is reported */
  guint8 base, index, scale;
  guint8 index_bytes; /* only so many of the index count, or all if this is 0 */
  gboolean index_is_signed;
  guint64 register_sum;
  guint8 source, shift;
  guint64 immediate;
} FwDecodedStore;

typedef struct FwWatchFeedback FwWatchFeedback;
struct FwWatchFeedback {
  /* A hit was caused by @store. The probe may use that to filter later hits by their value. */
  void (*store_decoded)(FwWatchFeedback *feedback, const FwDecodedStore *store);
  /* The time of the last hit that followed another thread's, or 0. Dropped hits count too. */
  guint64 (*last_thread_change)(const FwWatchFeedback *feedback);
  /* A hit was caused by an exclusive load or store, whose thread cannot go on while it is watched.
   */
  void (*met_exclusive_access)(FwWatchFeedback *feedback);
};
