/* Puts into words what a watchpoint has not watched, so that no report takes its silence for an
 * all-clear. Any thread. */
#pragma once

#include "model/watch.h"

#define FW_MAX_LISTED_PROGRAMS 4

/* How a watchpoint has spent the recording. */
typedef struct {
  guint64 ns[FW_N_SPAN_STATES];
  guint64 n_spans[FW_N_SPAN_STATES];
  char *ended_by;        /* the program that its own process executed, or NULL */
  guint n_passed;        /* programs that were executed, and not watched */
  GPtrArray *passed;     /* the names of the first few, and then NULL */
  guint n_forks;         /* children that it could not follow into */
  gboolean was_replaced; /* another file was mapped where its library had been */
  guint n_orphans;       /* watched children that have outlived its process */
} FwWatchTally;

/* Appends to *@caveat, which may be NULL and may stay so. */
void fw_watch_tally_describe(const FwWatchTally *tally, char **caveat);
