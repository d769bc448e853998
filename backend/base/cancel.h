/* Lets a long pass over the samples end early, when nobody wants its result any more.
 *
 * Whoever starts the work gives its thread a way to ask. A pass that only adds up asks now and
 * then, and leaves its sums incomplete. So the result of cancelled work is sound in memory, but
 * wrong: it must be thrown away, and never be cached. Any thread. */
#pragma once

#include "base/base.h"

typedef struct {
  gboolean (*is_cancelled)(gpointer data); /* from any thread; once it is TRUE, it stays so */
  gpointer data;
} FwCancel;

/* Sets how this thread asks, and returns how it did before. With NULL, it is never cancelled. */
const FwCancel *fw_cancel_swap(const FwCancel *cancel);
const FwCancel *fw_cancel_current(void);

gboolean fw_is_cancelled(void);

/* For the condition of a loop over @index. It asks only at every 1,024th step. */
static inline gboolean
fw_goes_on(gsize index, gsize end)
{
  return index < end && (G_LIKELY(index % 1024 != 0) || !fw_is_cancelled());
}
