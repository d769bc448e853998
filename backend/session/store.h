/* Puts batches of rows into a session file, each in one transaction. Private to the writer, whose
 * own thread is the only one that uses a store. */
#pragma once

#include "session/schema.h"

typedef struct {
  guint32 event, task, n_frames;
  guint32 present;
  guint64 slot[FW_FIELD_PERIOD + 1];
} FwSampleRow;

typedef struct {
  guint32 sample, data;
  gboolean has_real_values;
  FwValues values;
} FwDetailRow;

/* What is new since the last batch. Objects are borrowed, and in the order of their ids. */
typedef struct {
  GPtrArray *dsos, *symbols, *frames, *tasks, *data;
  GArray *stack_frames; /* guint32: each sample's in turn, the outermost first */
  GArray *samples;      /* FwSampleRow */
  GArray *details;      /* FwDetailRow */
  GPtrArray *events;    /* copies of all */
  GPtrArray *meta;      /* a key, then its value */
  GPtrArray *notes;
} FwBatch;

FwBatch *fw_batch_new(void);
void fw_batch_free(FwBatch *batch);

typedef struct FwStore FwStore;

/* @path is an empty file. With @is_live, others can read it while it grows, and it survives a
 * crash. */
FwStore *fw_store_new(const char *path, gboolean is_live, GError **error);
gboolean fw_store_write(FwStore *store, const FwBatch *batch, GError **error);
/* Leaves one file, on the disk. */
gboolean fw_store_finish(FwStore *store, GError **error);
void fw_store_free(FwStore *store);
