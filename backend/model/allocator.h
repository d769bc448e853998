/* Where an allocator's functions are, for probes that follow its blocks. */
#pragma once

#include "base/base.h"

#define FW_DEFAULT_ALLOCATION_BYTES 1024

typedef enum {
  FW_MALLOC,
  FW_CALLOC,
  FW_REALLOC,
  FW_ALIGNED_ALLOC,
  FW_MEMALIGN,
  FW_POSIX_MEMALIGN,
  FW_FREE,
  FW_N_ALLOCATOR_FUNCTIONS
} FwAllocatorFunction;

typedef struct {
  guint64 least_bytes;                       /* of a block that is followed; 0 if none are */
  int fd;                                    /* its binary, or -1 */
  guint64 offsets[FW_N_ALLOCATOR_FUNCTIONS]; /* in that file; 0 for a function that it lacks */
} FwAllocator;
