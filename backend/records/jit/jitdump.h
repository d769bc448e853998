/* Reads a jitdump file, in which a runtime logs each function with its time, its code, and perhaps
 * its lines and unwind rules. Private to jit.c. */
#pragma once

#include "records/jit/functions.h"
#include "symbols/sites/sites.h"

typedef struct {
  int fd;              /* -1 until the file is found */
  guint64 offset;      /* of the first record that has not been read, or 0 before the header */
  gboolean has_times;  /* on the samples' clock */
  const FwIsa *isa;    /* or NULL */
  FwJitFunction ahead; /* the lines and the rules of the next function, which come before it */
} FwJitdump;

/* Applies the records up to @time, with their names in @texts. */
void fw_jitdump_read(FwJitdump *dump, guint64 time, FwJitFunctions *functions, FwSites *texts);

/* Gives @site, which is in @function, its line and what the unwinder needs. */
void fw_jitdump_describe(const FwJitdump *dump, const FwJitFunction *function, FwSite *site);

void fw_jitdump_close(FwJitdump *dump);
