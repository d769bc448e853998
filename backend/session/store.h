/* Puts batches of rows into a session file, each in one transaction. Private to the writer, whose
 * own thread is the only one that uses a store. */
#pragma once

#include "session/batch.h"

typedef struct FwStore FwStore;

/* @path is an empty file. With @is_live, others can read it while it grows, and it survives a
 * crash. */
FwStore *fw_store_new(const char *path, gboolean is_live, GError **error);
gboolean fw_store_write(FwStore *store, const FwBatch *batch, GError **error);
/* Copies what was written from the log into the session's own file. */
gboolean fw_store_fold_log(FwStore *store, GError **error);
/* Folds the write-ahead log into the session, so that it is a single file. */
gboolean fw_store_finish(FwStore *store, GError **error);
void fw_store_free(FwStore *store);
