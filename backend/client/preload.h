/* Prepares a command for having its allocations followed from inside, by the library in
 * backend/preload. One thread. */
#pragma once

#include "client/plan.h"

typedef struct {
  int memory_fd; /* which the command's processes open through /proc, for as long as it is open */
  char *variables[4]; /* NAME=VALUE for the command, and then NULL */
} FwPreload;

/* Returns NULL if the library cannot follow the command of @plan. The error is then one sentence
 * with the reason, and has no remedy. */
FwPreload *fw_preload_new(const FwPlan *plan, GError **error);

/* Also tells the processes that outlive the recording to stop reporting. */
void fw_preload_free(FwPreload *preload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwPreload, fw_preload_free)
