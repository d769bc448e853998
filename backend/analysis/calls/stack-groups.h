/* Sorts a profile's samples into stack groups. A stack group is all the samples that have the same
 * stack and whose tasks are in the same group, so a call tree never needs to tell them apart.
 * Any thread. */
#pragma once

#include "analysis/calls/merged-stacks.h"

typedef struct {
  guint32 group; /* of the samples' tasks */
  guint32 stack;
} FwStackGroup;

typedef struct {
  GArray *list;       /* FwStackGroup, in the order of their first samples */
  guint32 *of_sample; /* for each sample, an index of @list */
} FwStackGroups;

/* @group_of_task has a number for each task's id. With @merged, which may be NULL, the stacks are
 * those. */
FwStackGroups fw_stack_groups_find(const FwProfile *profile, const guint32 *group_of_task,
                                   const FwMergedStacks *merged);
void fw_stack_groups_clear(FwStackGroups *stack_groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwStackGroups, fw_stack_groups_clear)
