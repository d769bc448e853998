/* The sink that makes a session file. It leaves the interning of stacks, and SQLite,
 * to a thread of its own, so that a slow disk does not hold up a recording. Each commit has the
 * events' counts as they were at that moment. One caller thread. */
#pragma once

#include "model/code.h"
#include "model/execution.h"
#include "model/profile.h"

typedef struct FwWriter FwWriter;

/* @path is an empty file. With @is_live, others can read it while it grows, and it survives a
 * crash. */
FwWriter *fw_writer_new(const char *path, gboolean is_live, GError **error);
void fw_writer_free(FwWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwWriter, fw_writer_free)

/* It counts each sample as kept. A block that is freed before the next commit costs no more than
 * one that never is. */
FwSink *fw_writer_sink(FwWriter *writer);

/* The writer owns the event; the caller fills it in, at any time. */
FwEvent *fw_writer_add_event(FwWriter *writer, const char *name);
/* One like @model, which has kept no sample yet. */
FwEvent *fw_writer_copy_event(FwWriter *writer, const FwEvent *model);

void fw_writer_set_meta(FwWriter *writer, const char *key, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void fw_writer_add_note(FwWriter *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Stores a copy of @execution, and gives it an id. If it has one, its row is replaced. @writer is
 * an FwWriter, so that this can serve as a callback. */
void fw_writer_put_execution(gpointer writer, FwExecution *execution);

/* Call it in time order. */
void fw_writer_add_resident_size(FwWriter *writer, const FwResidentSize *size);

/* In time order. */
void fw_writer_add_watch_span(FwWriter *writer, const FwWatchSpan *span);

/* Stores these @frames again, which have changed since fw_writer_sync(). */
void fw_writer_rename_frames(FwWriter *writer, const GPtrArray *frames);

/* An FwFrameUse for each frame of the samples so far. */
const GArray *fw_writer_frames(const FwWriter *writer);

/* Takes @code, which was collected from those frames. Call it once, after the last sample.
 * @is_omitted says that the user wanted no machine code. */
void fw_writer_take_code(FwWriter *writer, FwCodeSet *code, gboolean is_omitted);

/* Starts a commit. It reports the failure of an earlier one. */
gboolean fw_writer_commit(FwWriter *writer, GError **error);

/* Reports the failure of an earlier commit. */
gboolean fw_writer_check(FwWriter *writer, GError **error);

/* Waits until all that was committed is stored. */
gboolean fw_writer_sync(FwWriter *writer, GError **error);

/* The first commit of a live file. After it, that file is a session even without its log. */
gboolean fw_writer_begin(FwWriter *writer, GError **error);

/* Fills @events with copies that have the file's counts. After a failure, those are lower. */
void fw_writer_list_stored_events(FwWriter *writer, GPtrArray *events);

/* Stores the rest, and marks the session as complete. */
gboolean fw_writer_finish(FwWriter *writer, GError **error);

/* Lets the rows of a loaded @profile go to a writer, which numbers them anew. Nobody else may use
 * the profile after this. */
void fw_forget_row_ids(FwProfile *profile);
