/* Names for the code that one process generated, from its perf map file. The file is untrusted,
 * and may still be growing. One thread at a time. */
#pragma once

#include "records/binaries.h"

typedef struct FwJit FwJit;

/* The file need not exist yet. */
FwJit *fw_jit_new(FwFileSource *file_source, guint32 pid);
void fw_jit_free(FwJit *jit);

/* NULL if the file does not name @address. @time is the sample's. */
FwSite *fw_jit_site(FwJit *jit, guint64 address, guint64 time);

/* Closes the file, for when the process has gone. The sites stay valid. */
void fw_jit_retire(FwJit *jit);
