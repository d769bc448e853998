/* Cuts a stream of perf's records into records, and unpacks the compressed ones, in fixed memory.
 * Private to this folder. One thread. */
#pragma once

#include "records/layout.h"

/* The records that perf itself adds to the kernel's. */
enum {
  FW_PERF_ATTR = 64,
  FW_PERF_EVENT_TYPE = 65,
  FW_PERF_TRACING_DATA = 66,
  FW_PERF_BUILD_ID = 67,
  FW_PERF_FINISHED_ROUND = 68,
  FW_PERF_AUXTRACE = 71,
  FW_PERF_THREAD_MAP = 73,
  FW_PERF_EVENT_UPDATE = 78,
  FW_PERF_FEATURE = 80,
  FW_PERF_COMPRESSED = 81,
  FW_PERF_COMPRESSED2 = 83,
};

typedef enum {
  FW_END_NONE, /* there is more */
  FW_END_CLEAN,
  FW_END_CUT,     /* in a record, or before the promised length */
  FW_END_TEXT,    /* text follows the records */
  FW_END_ZEROS,   /* room that was never written follows them */
  FW_END_DAMAGED, /* not a record */
  FW_END_DAMAGED_ZSTD,
  FW_END_UNREADABLE, /* see errno */
} FwEnd;

typedef struct FwRecordStream FwRecordStream;

#define FW_TO_THE_END G_MAXUINT64

/* Reads @length bytes, or FW_TO_THE_END, from @fd's position, which is @offset. */
FwRecordStream *fw_record_stream_new(int fd, guint64 offset, guint64 length);
void fw_record_stream_free(FwRecordStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwRecordStream, fw_record_stream_free)

/* Valid until the next call. NULL at the end. */
FwRecord fw_record_stream_next(FwRecordStream *stream);

/* The payload that follows the last record, or its first megabyte. Valid until the next call, and
 * that record no longer is. */
FwCursor fw_record_stream_payload(FwRecordStream *stream);

FwEnd fw_record_stream_end(const FwRecordStream *stream);
guint64 fw_record_stream_offset(const FwRecordStream *stream);
