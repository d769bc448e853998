/* Loads the samples, on several connections at once. Private to the loader. */
#pragma once

#include "session/row-buffer.h"

/* Which of a file's samples to load. They count from 0. */
typedef struct {
  guint32 from, to;
  const guint64 *wanted;    /* a bit for each sample of the file, or NULL for all in the range */
  guint factor;             /* how many samples each stands for, if more than one */
  gboolean with_all_stacks; /* otherwise the samples have numbers of stacks that are not read */
} FwSampleChoice;

/* The profile of @scan has its small tables, and no samples. */
gboolean fw_columns_load(FwScan *scan, const FwLargeTables *tables, const FwSampleChoice *choice,
                         const FwProgress *progress, GError **error);
