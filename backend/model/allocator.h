/* Which of an allocator's blocks are followed, and where its functions are for probes. */
#pragma once

#include "base/base.h"

#define FW_DEFAULT_ALLOCATION_BYTES 1024

#define FW_ALLOCATOR_OTHER_FILES 2
#define FW_MAX_ALLOCATOR_PLACES 128

/* Each also stands for the functions that take the same arguments first. */
typedef enum {
  FW_MALLOC,
  FW_CALLOC,
  FW_REALLOC,
  FW_ALIGNED_ALLOC,
  FW_MEMALIGN,
  FW_POSIX_MEMALIGN,
  FW_FREE,
  /* Those above have a row in `offsets`. The rest occur only in places. */
  FW_N_ALLOCATOR_FUNCTIONS,
  FW_REALLOCARRAY = FW_N_ALLOCATOR_FUNCTIONS,
  FW_NEW,
  FW_RETURN_FROM_NEW, /* not a function, but an instruction by which an FW_NEW returns */
  FW_MMAP,
  FW_MREMAP,
  FW_MUNMAP,
  FW_N_PLACE_KINDS
} FwAllocatorFunction;

/* One more instruction to probe. */
typedef struct {
  guint32 kind; /* an FwAllocatorFunction */
  guint32 file; /* see fw_allocator_file() */
  guint64 offset;
} FwAllocatorPlace;

typedef struct {
  guint64 least_bytes;                       /* of a block that is named; 0 if none are */
  guint64 mean_bytes;                        /* the period of the heap's event; 0 without one */
  int fd;                                    /* its binary, or -1 */
  guint64 offsets[FW_N_ALLOCATOR_FUNCTIONS]; /* in that file; 0 for a function that it lacks */
  int other_fds[FW_ALLOCATOR_OTHER_FILES];   /* the other binaries that have places, or -1 */
  guint n_places;
  FwAllocatorPlace places[FW_MAX_ALLOCATOR_PLACES];
} FwAllocator;

/* The descriptor of the binary with this @number, or -1. The allocator's own is number 0. */
static inline int
fw_allocator_file(const FwAllocator *allocator, guint number)
{
  if (number > FW_ALLOCATOR_OTHER_FILES)
    return -1;
  return number == 0 ? allocator->fd : allocator->other_fds[number - 1];
}

static inline gboolean
fw_allocator_is_followed(const FwAllocator *allocator)
{
  return allocator->least_bytes > 0 || allocator->mean_bytes > 0;
}

/* A sentence on which blocks are named, or NULL if none are. */
char *fw_allocator_describe_names(const FwAllocator *allocator);
