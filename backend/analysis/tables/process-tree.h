/* The tree of what ran, with the cost of a selection. It never changes once it is made, so any
 * thread may read it, and it is reference counted. */
#pragma once

#include "analysis/select/selection.h"
#include "model/execution.h"

/* What lies deeper is listed at this depth, so that indenting a long chain takes bounded room. */
#define FW_MAX_PROCESS_DEPTH 64

typedef struct {
  /* A sampled process that the session has no execution of gets one with only a pid and a name. */
  FwExecution execution;
  /* The times at which its pid means this execution and no other; 0 where there is no bound. */
  guint64 from_ns, to_ns;
  FwWeight own, total;
  guint64 first_ns, last_ns; /* of its own samples */
  guint32 n_threads;         /* that have samples */
  guint32 depth;
} FwProcessNode;

typedef struct {
  /* FwProcessNode. Each is followed by its descendants, and siblings have the costliest first. An
   * execution is a child of the one that it replaced, or else of the one that forked it. Under a
   * filter, branches without samples are left out. */
  GArray *nodes;
} FwProcessTree;

FwProcessTree *fw_process_tree_new(const FwSelection *selection);
FwProcessTree *fw_process_tree_ref(FwProcessTree *tree);
void fw_process_tree_unref(FwProcessTree *tree);
