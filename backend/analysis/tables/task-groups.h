/* Groups a profile's tasks by thread, process or name.
 *
 * A thread becomes a new task whenever its name, user or control group changes, so a view that
 * shows threads has to group tasks too. Any thread. */
#pragma once

#include "analysis/select/selection.h"

typedef enum {
  FW_GROUP_BY_NAME,
  FW_GROUP_BY_PROCESS,
  FW_GROUP_BY_THREAD,
  FW_GROUP_NONE,    /* there are no groups */
  FW_GROUP_BY_POOL, /* by name, but names that differ only in their numbers are one */
} FwGrouping;

/* Their names in options and settings, and then NULL. */
extern const char *const fw_grouping_names[];

typedef struct {
  /* The task that the group is named after. A thread goes by its last name, and a process by the
   * last name of its main thread. */
  const FwTask *task;
  guint32 first_task, last_task; /* the lowest and the highest id among its tasks */
  guint32 n_threads;
  FwWeight weight; /* the sum over its tasks, if they were given weights */
} FwTaskGroup;

typedef struct {
  FwTaskGroup *groups; /* in the order of their first tasks */
  guint32 n_groups;
  guint32 *of_task; /* for each task's id, an index of @groups; 0 if the task is in no group */
} FwTaskGroups;

/* What the names in a pool share: @name with a star for each number, as in "worker-*". */
char *fw_pool_pattern(const char *name);

/* @weights is NULL to group all tasks. Otherwise it has a weight for each task's id, as from
 * fw_selection_weigh(), and tasks without samples are left out. */
FwTaskGroups fw_task_groups_find(const FwProfile *profile, FwGrouping grouping,
                                 const FwWeight *weights);
void fw_task_groups_clear(FwTaskGroups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwTaskGroups, fw_task_groups_clear)
