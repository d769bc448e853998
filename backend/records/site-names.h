/* Names the place at which a heap block was allocated. One thread at a time. */
#pragma once

#include "records/binaries.h"
#include "records/heap/callers.h"

#define FW_MAX_SITE_FRAMES 4
/* A block is followed through at most this many calls that only pass it on. */
#define FW_MAX_WRAPPER_CALLS 8

/* The frames that a site is named after. */
typedef struct {
  const FwFrame *frames[FW_MAX_SITE_FRAMES];
  guint n_frames;
  /* The choice depends on so many of the stack's frames, and on its first FW_MAX_WRAPPER_CALLS. */
  guint n_examined;
} FwSiteFrames;

FwSiteFrames fw_site_frames_choose(const FwBlockStack *stack, const FwBinaries *binaries);

/* Such as "heap: grow (table.c:40) < main (main.c:12)". */
char *fw_site_frames_name(const FwSiteFrames *chosen);
