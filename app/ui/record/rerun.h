/* Runs the command of an earlier recording again, in the cache simulator. Any thread. */
#pragma once

#include "client/plan.h"

/* A plan that has only what is needed to run the command of @plan again: its words, folder,
 * environment and duration, and the caches to simulate. NULL if its target is not a command. */
FwPlan *fw_rerun_copy(const FwPlan *plan);

/* A complete plan that simulates the command of @plan, and names its heap blocks. */
FwPlan *fw_rerun_simulated(const FwPlan *plan, GError **error);
