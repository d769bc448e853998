/* The waits for locks, added up by lock. Any thread.
 *
 * A lock is an address in one process, or in a file that several processes have mapped. Waits that
 * have no address, such as those for a file's lock, are added up by the function that waited. */
#pragma once

#include "analysis/select/selection.h"
#include "analysis/waits/awaited.h"

/* The code that has the largest part of a lock's waiting time. */
typedef struct {
  const FwFrame *frame; /* or NULL if no stack is known */
  guint64 cost;
  guint32 sample; /* the wait that added most to @cost */
} FwLockCode;

typedef struct {
  char *name; /* of its variable or memory; or NULL */
  gboolean is_variable;
  gboolean has_namesake; /* so its name does not pick its waits */
  gboolean has_address;
  guint64 low_address, high_address; /* a condition variable has more than one futex */
  gint64 pid;                        /* -1 if processes may share it */
  FwAwaited awaited;                 /* in its longest wait */

  FwWeight weight;
  double n_waits; /* what its samples stand for */
  gboolean
      is_drawn;     /* some of them were drawn by chance, so the count and the cost are estimates */
  gboolean is_cut;  /* some of them reach beyond the recording */
  guint32 longest;  /* a sample */
  guint64 last_end; /* of a wait that was not in vain, or 0 */
  GArray *tids;     /* gint64, each thread that waited once */
  FwLockCode waiter, releaser; /* locks.c says how a release gets its part */
  guint64 charged;             /* to all releases. Unlike @weight, no range of time cuts it */
} FwLock;

typedef struct {
  GArray *list;        /* FwLock, the longest total wait first */
  guint32 *of_samples; /* for each selected sample, 1 + an index of @list; 0 for other waits */
} FwLocks;

/* @waits is a selection of the event `waits`. */
FwLocks fw_locks_find(const FwSelection *waits);
void fw_locks_clear(FwLocks *locks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwLocks, fw_locks_clear)

/* Whether the thread seems never to have got its lock: the wait outlasted the recording, or it
 * ended just before that did, and not by a release. */
gboolean fw_lock_wait_is_in_vain(const FwProfile *profile, guint32 sample);

/* The name of the lock at @address, without the members that its library gives it. */
char *fw_lock_name(const FwData *data, guint64 address);

/* What people call it: its variable, or else its address and where that lies. NULL if it has no
 * address. The text is untrusted. */
char *fw_lock_describe(const FwLock *lock);

/* A filter for its waits. */
char *fw_lock_clause(const FwProfile *profile, const FwLock *lock);
