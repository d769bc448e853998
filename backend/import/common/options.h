/* What the importer of any format is given, and what it reports. */
#pragma once

#include "model/event.h"

typedef struct {
  const char *sysroot;        /* where the recorded machine's files are, or NULL */
  const char *kallsyms;       /* its /proc/kallsyms, or NULL */
  gboolean omits_code;        /* the session is to hold no machine code */
  const FwProgress *progress; /* or NULL */
} FwImportOptions;

typedef struct {
  FwCounts counts;    /* of all events */
  gboolean is_summed; /* so @counts are of stacks; see `is_summed` in FwProfile */
  char *damage;       /* why only a part of the input was read, or NULL */
  GPtrArray *notes;
} FwImportResult;
