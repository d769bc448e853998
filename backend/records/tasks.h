/* Keeps one FwTask for each combination of thread, name, user and control group that a sample has
 * had, together with the text that tasks point to. All of it lives as long as the FwTasks. Private
 * to the machine. One thread at a time. */
#pragma once

#include "model/sample.h"

typedef struct FwTasks FwTasks;

FwTasks *fw_tasks_new(void);
void fw_tasks_free(FwTasks *tasks);

/* Turns any bytes into lasting UTF-8. Equal text gives the same pointer. */
const char *fw_tasks_intern_text(FwTasks *tasks, const char *bytes);

/* The lasting copy of @task, whose text must be interned. */
FwTask *fw_tasks_intern(FwTasks *tasks, const FwTask *task);

/* The text of both is interned, so comparing the pointers is enough. */
static inline gboolean
fw_tasks_are_equal(const FwTask *a, const FwTask *b)
{
  return a->pid == b->pid && a->tid == b->tid && a->uid == b->uid && a->gid == b->gid &&
         a->comm == b->comm && a->cgroup == b->cgroup;
}

void fw_tasks_name_cgroup(FwTasks *tasks, guint64 id, const char *path);

/* From now on, a control group that was never named is looked up on this machine. */
void fw_tasks_use_local_cgroups(FwTasks *tasks);

/* The interned path of a control group, or NULL. */
const char *fw_tasks_cgroup_path(FwTasks *tasks, guint64 id);
