/* Runs the command of an earlier recording again, in the cache simulator. Any thread. */
#pragma once

#include "client/plan.h"

/* A plan that has only what is needed to run the command of @plan again: its words, folder,
 * environment and duration, the caches to simulate, and which blocks to follow. NULL if its target
 * is not a command. */
FwPlan *fw_rerun_copy(const FwPlan *plan);

/* A complete plan that simulates the command of @plan, and names its heap blocks. It records the
 * heap if @plan did. */
FwPlan *fw_rerun_simulated(const FwPlan *plan, GError **error);
