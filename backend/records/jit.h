/* Names, lines and unwind rules for the code that one process generated, from its perf map and its
 * jitdump file. Both are untrusted, and may still be growing. One thread at a time. */
#pragma once

#include "records/binaries.h"

typedef struct FwJit FwJit;

/* The files need not exist yet. A forked child has the code of its @parent too, which may be NULL
 * and must outlive it. */
FwJit *fw_jit_new(FwFileSource *file_source, guint32 pid, FwJit *parent);
void fw_jit_free(FwJit *jit);

/* A runtime announces its jitdump file by mapping it. */
gboolean fw_path_is_jitdump(const char *path);

/* The site of @address at @time, which is in the anonymous @memory. If the files do not name it
 * yet, it has that binary's placeholder. @dump is the path of the process's jitdump file, or NULL.
 */
FwSite *fw_jit_site(FwJit *jit, const char *dump, FwBinary *memory, guint64 address, guint64 time);

/* Closes the files, for when the process has gone. The sites stay valid. */
void fw_jit_retire(FwJit *jit);

/* Reads the files once more, for the sites that had no name. Each frame that gets one is added to
 * @renamed. Nobody else may be reading the frames. */
void fw_jit_name_late(FwJit *jit, GPtrArray *renamed);
