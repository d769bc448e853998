/* How much of a selection is the work of following the heap. Any thread. */
#pragma once

#include "analysis/select/selection.h"

typedef struct {
  gboolean was_measured; /* the heap was followed, and the selection could have samples of that */
  FwWeight own, all;
} FwOwnShare;

FwOwnShare fw_own_share_measure(const FwSelection *selection);

/* For people to read. NULL if it was not measured. */
char *fw_own_share_describe(const FwOwnShare *share, const FwEvent *event);
