/* Short forms for the numbers of one wait. Any thread. */
#pragma once

#include "analysis/select/selection.h"

static inline const FwTask *
fw_wait_task(const FwProfile *profile, guint32 sample)
{
  return fw_profile_task(profile, sample);
}

static inline guint64
fw_wait_duration(const FwProfile *profile, guint32 sample)
{
  return fw_profile_value(profile, sample, FW_FIELD_DURATION);
}

/* FW_WAIT_BEGAN_BEFORE, FW_WAIT_UNFINISHED, both or none. */
static inline guint
fw_wait_cut(const FwProfile *profile, guint32 sample)
{
  return (guint)fw_profile_value(profile, sample, FW_FIELD_WAIT_CUT);
}

/* How many waits it stands for. */
static inline double
fw_wait_count(const FwProfile *profile, guint32 sample)
{
  guint64 duration = fw_wait_duration(profile, sample);

  if (duration == 0 || !fw_profile_wait_is_drawn(profile, sample))
    return 1;
  return (double)fw_profile_cost(profile, sample) / (double)duration;
}

/* The same filter on the waits. The profile must have them. */
FwSelection *fw_selection_for_waits(FwSelection *selection);
