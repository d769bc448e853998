/* How much room the hot fields of a layout take, and how much they need. Any thread. */
#pragma once

#include "analysis/memory/layout.h"

typedef struct {
  guint64 n_bytes;
  guint64 n_lines;        /* the cache lines that they lie on */
  guint64 n_lines_needed; /* if they lay side by side */
} FwHotFields;

FwHotFields fw_hot_fields_measure(const FwLayout *layout);

/* Whether a field is an array whose rows do not tell how many of its bytes are hot. The measure
 * above then means nothing. */
gboolean fw_layout_has_open_arrays(const FwLayout *layout);
