/* Keeps one copy of each stack that a wait refers to, and says why a thread with that stack is
 * blocked. One thread at a time. */
#pragma once

#include "model/sample.h"
#include "model/wait.h"

typedef struct {
  FwFrame **frames; /* the leaf first */
  guint n_frames;
  FwWaitReason reason; /* FW_WAIT_OTHER unless a frame tells */
} FwWaitStack;

typedef struct FwWaitStacks FwWaitStacks;

FwWaitStacks *fw_wait_stacks_new(void);
void fw_wait_stacks_free(FwWaitStacks *stacks);

/* The stack of @sample, which lives as long as @stacks. NULL if it has no frames. */
const FwWaitStack *fw_wait_stacks_intern(FwWaitStacks *stacks, const FwSample *sample);
