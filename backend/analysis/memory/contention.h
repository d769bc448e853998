/* Finds the cache lines that threads contend for, and judges how they share them. Any thread. */
#pragma once

#include "analysis/memory/tally.h"

/* Different bytes of one line can be shared in different ways, so these are flags. */
typedef enum {
  FW_SHARING_UNKNOWN = 0,
  FW_SHARING_FALSE = 1 << 0, /* the threads used different bytes */
  FW_SHARING_TRUE = 1 << 1,  /* they used the same bytes */
} FwSharing;

typedef struct {
  guint64 address;  /* of its first byte */
  gint64 pid;       /* -1 for the kernel's memory */
  guint32 *samples; /* in the order of time */
  guint32 n_samples;
  guint32 n_interleaved; /* the samples that the verdict rests on */
  guint32 n_threads;
  FwSharing sharing;
  FwTally tally;
} FwContendedLine;

/* The FwContendedLines of @selection: those that are shared, those that have a HITM, and those that
 * a simulation cannot judge. Their lists of samples lie in @storage, which has room for all the
 * selection's samples. */
GArray *fw_find_contended_lines(const FwSelection *selection, guint32 *storage);
