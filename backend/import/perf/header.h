/* What a recording says about itself: its events, its machine and its binaries. A file has this in
 * sections, and a pipe in records. Private to this folder. One thread. */
#pragma once

#include "import/perf/finder.h"
#include "records/switches/switches.h"
#include "session/writer.h"

#define FW_IMPORT_MAX_EVENTS 4096

typedef struct {
  FwWriter *writer;
  FwDecoder *decoder;
  FwFinder *finder;
  FwSwitchSources switches;
  guint n_cpus;         /* that were online; 0 if unknown */
  gboolean has_threads; /* its target is known to be threads, and not CPUs */
} FwHeader;

/* @attr may be longer or shorter than ours. FALSE if there are too many. */
gboolean fw_header_add_event(FwHeader *header, FwCursor attr, FwCursor ids);

/* The feature that has the formats of tracepoints. */
#define FW_FEATURE_TRACING_DATA 1

gboolean fw_header_wants_feature(guint64 number);
void fw_header_add_feature(FwHeader *header, guint64 number, FwCursor contents);

/* An entry of the table in which old versions of perf name their tracepoints. */
void fw_header_add_event_type(FwHeader *header, FwCursor entry);

/* Any of perf's own records. FALSE if it is not valid. */
gboolean fw_header_add_record(FwHeader *header, FwRecord record);
