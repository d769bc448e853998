/* The ways in which a thread uses its time: it runs, or it waits for some reason. Any thread. */
#pragma once

#include "filter/labels.h"
#include "model/profile.h"

/* An FwWaitReason, or FW_USE_RUNNING. */
typedef guint FwTimeUse;
enum { FW_USE_RUNNING = FW_N_WAIT_REASONS, FW_N_TIME_USES };

/* @sample is one of the waits or of the CPU's clock. */
static inline FwTimeUse
fw_profile_time_use(const FwProfile *profile, guint32 sample)
{
  if (profile->waits && fw_profile_event_index(profile, sample) == profile->waits->index)
    return fw_profile_wait_reason(profile, sample);
  return FW_USE_RUNNING;
}

/* The order in which they are drawn and listed: from running to what is nearest to doing nothing.
 */
static inline FwTimeUse
fw_time_use_at(guint place)
{
  static const FwTimeUse order[FW_N_TIME_USES] = {
      FW_USE_RUNNING, FW_WAIT_CPU,   FW_WAIT_LOCK,  FW_WAIT_IO,        FW_WAIT_POLL,
      FW_WAIT_CHILD,  FW_WAIT_SLEEP, FW_WAIT_OTHER, FW_WAIT_NO_REASON,
  };

  return order[place];
}

static inline const char *
fw_time_use_title(FwTimeUse use)
{
  return use == FW_USE_RUNNING ? _("On CPU") : fw_wait_reason_label(use);
}

/* The use with the greatest of @costs. */
FwTimeUse fw_time_uses_main(const guint64 costs[FW_N_TIME_USES]);

/* Such as "Lock 73.4%". */
char *fw_time_use_describe(FwTimeUse use, guint64 cost, guint64 whole);

/* The same for each of @costs, from the largest and joined by commas. NULL if all are 0. */
char *fw_time_uses_describe(const guint64 costs[FW_N_TIME_USES]);
