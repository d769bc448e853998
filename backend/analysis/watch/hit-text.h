/* The words for one hit of a watchpoint. All are printable. Any thread. */
#pragma once

#include "model/profile.h"

static inline gboolean
fw_hit_is_after_free(const FwProfile *profile, guint32 sample)
{
  return fw_profile_has(profile, sample, FW_FIELD_FREED);
}

/* Lines: a hit's values, then its time and thread, and then those of these that it has: the blamed
 * frame if @with_code is set, who had freed its block, and that block's name. */
char *fw_hit_explain(const FwProfile *profile, guint32 sample, gboolean with_code);

/* Lines: the hit's frames from the innermost on, and then those that freed its block. */
char *fw_hit_list_stacks(const FwProfile *profile, guint32 sample);
