/* What is said about a perf.data file once it has been read: how it ended, what its events lost,
 * and what the import left out. Private to this folder. One thread. */
#pragma once

#include "import/perf/container.h"
#include "import/perf/stream.h"

/* What the file holds that an import does not use. */
typedef struct {
  gboolean has_trace;  /* a hardware trace, such as Intel PT */
  gboolean has_guests; /* samples from inside virtual machines */
} FwSkipped;

/* Judges how the records of the file @name ended. Damage in the middle is an error. A file that
 * merely stops early is imported, and @result says so. */
gboolean fw_outcome_judge_end(const FwContainer *container, const char *name,
                              const FwRecordStream *stream, FwImportResult *result, GError **error);

/* Settles the events' counts, writes the notes and finishes the session. A file without samples is
 * an error. */
gboolean fw_outcome_finish_session(FwHeader *header, const char *name, FwSkipped skipped,
                                   FwImportResult *result, GError **error);
