/* Gives an import the event `waits`, if the recording says when its threads were off the CPU. The
 * event is added after the recording's own, with the first wait. Private to this folder. One
 * thread. */
#pragma once

#include "import/perf/header.h"

typedef struct FwImportedWaits FwImportedWaits;

/* It listens to @header's decoder. Free it after the writer. */
FwImportedWaits *fw_imported_waits_new(FwHeader *header);
void fw_imported_waits_free(FwImportedWaits *waits);

/* Call this after each of perf's rounds, when all records until @time have been decoded. */
void fw_imported_waits_end_round(FwImportedWaits *waits, guint64 time);

/* Call this after the last record. It adds the waits to @result's counts and notes. If the input
 * @is_cut, its last rounds may lack some CPUs. */
void fw_imported_waits_finish(FwImportedWaits *waits, gboolean is_cut, FwImportResult *result);
