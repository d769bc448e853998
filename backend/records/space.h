/* What one process has mapped and allocated, as of the last record.
 *
 * The kernel reports neither munmap(2) nor mremap(2), so a region stays until another takes its
 * place. Names are borrowed. One thread at a time. */
#pragma once

#include "records/heap/block-set.h"
#include "records/heap/callers.h"

/* What a mapping without a file is called, until the process's own name for it is known. */
#define FW_ANONYMOUS "[anon]"

typedef struct {
  guint64 start, end;
  const char *name;
  gboolean is_guard; /* it cannot be accessed */
  guint32 stack_of;  /* the thread that last ran on it, or 0 */
  guint64 stack_end; /* the highest address that was seen in use as that thread's stack */
} FwRange;

typedef struct FwRegions FwRegions;

/* A zeroed struct is empty. */
typedef struct {
  FwRegions *regions; /* an FwRange for each mapping; or NULL */
  FwBlockSet blocks;
  /* Blocks that were freed and not given out again, if those are kept. The `weight` of each is the
   * time of the free, and its `sample` is the origin of the freeing stack, or 0. */
  FwBlockSet freed_blocks;
  FwCallersTable callers;
  gboolean children_are_followed; /* a forked child will be seen to free its blocks */
  guint64 heap_start;             /* or 0 */
} FwSpace;

void fw_space_clear(FwSpace *space);

/* For a process that has ended. */
void fw_space_forget_blocks(FwSpace *space);
void fw_space_forget_regions(FwSpace *space);

/* A child has its parent's regions, and its blocks if it is followed. */
void fw_space_inherit(FwSpace *space, const FwSpace *parent);

/* For a source that does see a child free its blocks. */
void fw_space_inherit_blocks(FwSpace *space, const FwSpace *parent);

/* A new region cuts away the parts of older ones that it overlaps. */
void fw_space_map(FwSpace *space, FwRange region);

/* NULL if there is none. */
const FwRange *fw_space_region(const FwSpace *space, guint64 address);

/* Says that the thread @tid, which is not a process's first, uses its stack from @pointer to @end.
 */
void fw_space_see_stack(FwSpace *space, guint32 tid, guint64 pointer, guint64 end);
