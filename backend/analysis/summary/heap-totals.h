/* The totals of the heap, for the summary. Any thread. */
#pragma once

#include "analysis/heap/sites.h"

typedef struct {
  FwHeapSite sums;
  FwHeapPeak peak;
  guint32 n_sites;
  guint n_processes;      /* of the selected blocks, as far as their resident sizes are known */
  guint64 resident_bytes; /* the most that one of those had in RAM, or 0 */
} FwHeapTotals;

/* It uses only the filter of @selection. The profile must have a heap. */
FwHeapTotals *fw_heap_totals_new(FwSelection *selection);

/* Texts for people, which say what is estimated. The last is NULL if it was not measured. */
char *fw_heap_totals_describe_allocated(const FwHeapTotals *totals, const FwProfile *profile);
char *fw_heap_totals_describe_peak(const FwHeapTotals *totals, const FwProfile *profile);
char *fw_heap_totals_describe_end(const FwHeapTotals *totals, const FwProfile *profile);
char *fw_heap_totals_describe_resident(const FwHeapTotals *totals);
