/* A profile's samples, gathered by their stack and the group of their thread. Any thread. */
#pragma once

#include "model/profile.h"

typedef struct {
  guint32 group, stack;
} FwStackGroup;

typedef struct {
  GArray *list;       /* FwStackGroup */
  guint32 *of_sample; /* an index in that */
} FwStackGroups;

/* @groups has one for each task. */
FwStackGroups fw_stack_groups_find(const FwProfile *profile, const guint32 *groups);
void fw_stack_groups_clear(FwStackGroups *bundles);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwStackGroups, fw_stack_groups_clear)
