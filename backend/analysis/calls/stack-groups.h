/* A profile's samples, gathered by their stack and the group of their thread. Any thread. */
#pragma once

#include "model/profile.h"

typedef struct {
  guint32 group, stack;
} FwBundle;

typedef struct {
  GArray *list;       /* FwBundle */
  guint32 *of_sample; /* an index in that */
} FwBundles;

/* @groups has one for each task. */
FwBundles fw_bundles_find(const FwProfile *profile, const guint32 *groups);
void fw_bundles_clear(FwBundles *bundles);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwBundles, fw_bundles_clear)
