/* Writes a session from a format that has only a sum for each stack, and no single samples. Each
 * sum becomes one sample without a time; see `is_summed` in FwProfile. One thread. */
#pragma once

#include "import/common/options.h"
#include "session/writer.h"

typedef struct FwSums FwSums;

/* @session is an empty file. @name is that of the input, for messages. */
FwSums *fw_sums_new(const char *session, const char *name, const FwImportOptions *options,
                    GError **error);
void fw_sums_free(FwSums *sums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwSums, fw_sums_free)

/* For adding events, facts and notes. */
FwWriter *fw_sums_writer(const FwSums *sums);

/* A valid UTF-8 copy of @length bytes, or of a string if that is -1. Equal texts are one pointer.
 */
const char *fw_sums_text(FwSums *sums, const char *bytes, gssize length);

/* These return the one object that is equal to the model. Its texts are from fw_sums_text(). */
FwDso *fw_sums_dso(FwSums *sums, FwDso model);
FwTask *fw_sums_task(FwSums *sums, FwTask model);
/* The names that Flamewatch itself gives to cut stacks and to unknown code keep their meaning. */
FwSymbol *fw_sums_function(FwSums *sums, const char *name, FwDso *dso);
/* Stands for code that has no name. @dso may be NULL. */
FwSymbol *fw_sums_placeholder(FwSums *sums, FwDso *dso);
FwFrame *fw_sums_frame(FwSums *sums, FwFrame model);

/* @frames has the leaf first. If it is too deep, it is cut and marked. A @sum of 0 adds nothing. */
gboolean fw_sums_add(FwSums *sums, FwEvent *event, FwTask *task, GPtrArray *frames, guint64 sum,
                     GError **error);

/* Says how much of the input is done. It fails if the import is cancelled. */
gboolean fw_sums_report(FwSums *sums, double fraction, GError **error);

/* @format names the input's format in the session. */
gboolean fw_sums_finish(FwSums *sums, const char *format, FwImportResult *result, GError **error);
