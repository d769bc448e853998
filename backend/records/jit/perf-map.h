/* Reads a perf map, which has a line "START SIZE NAME" for each function. Private to jit.c.
 */
#pragma once

#include "records/jit/functions.h"
#include "symbols/sites/sites.h"

#define FW_MAP_TAIL_BYTES 64

typedef struct {
  int fd;                       /* -1 until the file is found */
  off_t offset;                 /* of the first line that has not been read */
  char tail[FW_MAP_TAIL_BYTES]; /* what came before that */
} FwPerfMap;

/* Adds the lines that are new, with their names in @texts. A file that was written anew is read
 * again from its start. */
void fw_perf_map_read(FwPerfMap *map, FwJitFunctions *functions, FwSites *texts);
