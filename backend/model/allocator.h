/* Which of an allocator's blocks are followed, and where its functions are for probes. */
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
  guint64 least_bytes;                       /* of a block that is named; 0 if none are */
  guint64 mean_bytes;                        /* the period of the heap's event; 0 without one */
  int fd;                                    /* its binary, or -1 */
  guint64 offsets[FW_N_ALLOCATOR_FUNCTIONS]; /* in that file; 0 for a function that it lacks */
} FwAllocator;

static inline gboolean
fw_allocator_is_followed(const FwAllocator *allocator)
{
  return allocator->least_bytes > 0 || allocator->mean_bytes > 0;
}
