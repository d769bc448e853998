/* Finds the samples that were taken twice.
 *
 * A thread that starts while its process is being attached may inherit its parent's counters, and
 * then be given its own too. The kernel does not say which threads those are. So for each thread,
 * event and CPU, the first counter that delivers a sample is the one that is read, and the samples
 * of any other are duplicates. One thread. */
#pragma once

#include "capture/perf/source.h"

typedef struct FwDuplicates FwDuplicates;

FwDuplicates *fw_duplicates_new(void);
void fw_duplicates_free(FwDuplicates *duplicates);

/* Whether @sample is a duplicate. Call it for every sample. */
gboolean fw_duplicates_check(FwDuplicates *duplicates, const FwSource *source,
                             const FwSampleStart *sample);

/* For a thread that has ended, because another may get its number. */
void fw_duplicates_forget(FwDuplicates *duplicates, guint32 tid);
