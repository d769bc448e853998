/* Makes a session from what `perf record` wrote: a file, a pipe, or a --threads folder. The input
 * is untrusted. Any thread. */
#pragma once

#include "base/base.h"
#include "session/writer.h"

typedef struct {
  const char *sysroot;        /* where the recorded machine's files are, or NULL */
  const char *kallsyms;       /* its /proc/kallsyms, or NULL */
  const FwProgress *progress; /* or NULL */
} FwImportOptions;

typedef struct {
  FwCounts counts; /* of all events */
  char *damage;    /* why only a part of the input was read, or NULL */
  GPtrArray *notes;
} FwImportResult;

void fw_import_result_clear(FwImportResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwImportResult, fw_import_result_clear)

/* Whether @path starts like perf's output, or is a folder with such a file. */
gboolean fw_is_perf_data(const char *path);

/* @input may be "-" for standard input. The session appears whole or not at all. */
gboolean fw_import(const char *input, const char *output, gboolean replace,
                   const FwImportOptions *options, FwImportResult *result, GError **error);
