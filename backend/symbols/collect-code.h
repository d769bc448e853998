/* Collects what a session keeps of the code that was sampled. This happens once, after the last
 * sample, so it takes no time from a recording. One thread at a time. */
#pragma once

#include "model/code.h"
#include "symbols/binary.h"

typedef struct {
  /* The binary that @dso describes, or NULL. */
  FwBinary *(*find_binary)(const FwDso *dso, gpointer data);
  gpointer data;

  gboolean omits_machine_code;
  gboolean takes_checksums; /* the programs ran here, so the source files here may be theirs */
  gint64 recorded_by;       /* the recording had ended by this time, in seconds since 1970 */
  const FwCodeSet *earlier; /* what the session had before, sorted; or NULL */
} FwCodeOptions;

/* @uses is an array of FwFrameUse. The result refers to the binaries of those frames. */
FwCodeSet *fw_collect_code(const GArray *uses, const FwCodeOptions *options);
