/* The address axis of a selection: the stretches of each object that were sampled, without the gaps
 * between them. It never changes, so any thread may read it, and it is reference counted. */
#pragma once

#include "analysis/select/selection.h"

typedef struct {
  gint64 pid;         /* -1 for the kernel, and where there is only one process */
  const char *object; /* or NULL */
  gboolean has_address;
  guint64 first, last; /* addresses, which enclose whole cache lines */
  guint64 cost;
  double top, bottom; /* its place on the axis, from 0 to 1; a costlier band is taller */
} FwBand;

typedef struct {
  FwSelection *selection;
  GArray *bands;          /* by process and address; samples without an address have the last */
  guint32 *band_of;       /* for each selected sample, an index of @bands */
  guint64 from_ns, to_ns; /* the time of those samples, since the start of the recording */
} FwBands;

/* The bands of fw_selection_for_memory(@selection). */
FwBands *fw_bands_new(FwSelection *selection);
FwBands *fw_bands_ref(FwBands *bands);
void fw_bands_unref(FwBands *bands);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwBands, fw_bands_unref)
