/* The peak of a selection of the heap: the moment at which its blocks held the most bytes.
 *
 * It is the peak of the selected blocks. Without a filter, that is the largest sum over all
 * processes at one moment. With `pid == 7` it is that process's own peak, and with a site's clause
 * that site's. Any thread. */
#pragma once

#include "analysis/select/selection.h"

typedef struct {
  guint64 time_ns; /* the earliest, if the same bytes were held more than once */
  guint64 bytes;   /* 0 if nothing was ever held; then @time_ns is the recording's start */
} FwHeapPeak;

FwHeapPeak fw_heap_find_peak(const FwSelection *selection);
FwHeapPeak fw_heap_find_peak_of(const FwProfile *profile, const guint32 *samples,
                                guint32 n_samples);
