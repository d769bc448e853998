/* Carries records from the thread that reads the rings to the one that decodes them, in order. It
 * holds up to 4 GiB of them, in at most 512 MiB; then the writing thread waits. One thread writes,
 * and one takes. */
#pragma once

#include "base/base.h"

typedef struct FwRecordQueue FwRecordQueue;

/* Whole records, one after the other. */
typedef struct {
  gsize used;
  gsize packed_bytes; /* private */
  gboolean is_last;
  _Alignas(8) guint8 records[];
} FwChunk;

FwRecordQueue *fw_record_queue_new(void);
/* Its last chunk must have been taken. */
void fw_record_queue_free(FwRecordQueue *queue);

/* Room for one record of any size. Say how much of it was used with fw_record_queue_advance(). */
guint8 *fw_record_queue_room(FwRecordQueue *queue);
void fw_record_queue_advance(FwRecordQueue *queue, gsize bytes);

/* Hands over what was written, unless the other thread still has chunks to take. */
void fw_record_queue_flush_if_empty(FwRecordQueue *queue);

/* Hands over the last chunk. */
void fw_record_queue_close(FwRecordQueue *queue);

/* NULL if no chunk comes within @timeout_us. */
FwChunk *fw_record_queue_take(FwRecordQueue *queue, gint64 timeout_us);
void fw_record_queue_give_back(FwRecordQueue *queue, FwChunk *chunk);
