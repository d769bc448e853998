/* The address axis of a selection: the stretches of each object that were sampled, without the gaps
 * between them. It never changes, so any thread may read it, and it is reference counted. */
#pragma once

#include "analysis/select/selection.h"

typedef struct {
  gint64 pid;         /* -1 for the kernel, and where there is only one process */
  const char *object; /* or NULL */
  gboolean has_address;
  guint64 first, last; /* whole cache lines */
  guint32 samples;
  double top, bottom; /* from 0 to 1; a busier band gets more */
} FwBand;

typedef struct {
  FwSelection *selection;
  GArray *bands;          /* by process and address; last, that of the samples without one */
  guint32 *band_of;       /* for each selected sample */
  guint64 from_ns, to_ns; /* of those, since the start */
} FwBands;

/* Of fw_selection_for_memory(). */
FwBands *fw_bands_new(FwSelection *selection);
FwBands *fw_bands_ref(FwBands *bands);
void fw_bands_unref(FwBands *bands);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwBands, fw_bands_unref)
