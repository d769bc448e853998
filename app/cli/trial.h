/* The short recordings with which `doctor` tries this machine. Only the main thread. */
#pragma once

#include "client/record.h"
#include "model/profile.h"

/* Records @argv with the events of @plan, which is settled here. The session is thrown away, but is
 * loaded first if @profile is not NULL. */
gboolean fw_record_trial(FwPlan *plan, const char *const *argv, FwOutcome *outcome,
                         FwProfile **profile, GError **error);
