/* A profile's stacks by function. Two calls from different lines of a function are different stacks
 * in the profile, and a long recording stores one stack several times. Here those are one, which
 * makes them far fewer. Any thread. */
#pragma once

#include "analysis/select/transforms.h"

/* A symbol's id and whether it was called or inlined, in 32 bits. */
typedef guint32 FwStep;

static inline FwStep
fw_step_new(guint32 name, gboolean was_called)
{
  return name << 1 | (was_called ? 1 : 0);
}

static inline guint32
fw_step_name(FwStep step)
{
  return step >> 1;
}

static inline gboolean
fw_step_was_called(FwStep step)
{
  return (step & 1) != 0;
}

typedef struct {
  guint32 parent;
  FwStep step;
} FwMergedStack;

/* As in the profile, number 0 is the empty stack. */
typedef struct {
  FwMergedStack *stacks;
  guint32 n_stacks;
  guint32 *of_stack; /* for each of the profile's stacks, the one that it has become */
} FwMergedStacks;

/* It leaves out the frames that @transforms do, which may be NULL, and on request inlined ones. */
FwMergedStacks fw_merge_stacks(const FwProfile *profile, const FwTransforms *transforms,
                               gboolean hide_inlined);
void fw_merged_stacks_clear(FwMergedStacks *merged);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwMergedStacks, fw_merged_stacks_clear)
