#include "analysis/tables/task-groups.h"

#include "base/int-map.h"

const char *const fw_grouping_names[] = {"name", "process", "thread", "none", "pool", NULL};

char *
fw_pool_pattern(const char *name)
{
  GString *pattern = g_string_new(NULL);

  for (const char *p = name; *p; p++) {
    if (!g_ascii_isdigit(*p))
      g_string_append_c(pattern, *p);
    else if (!g_ascii_isdigit(p[1]))
      g_string_append_c(pattern, '*');
  }
  return g_string_free(pattern, FALSE);
}

static guint64
pool_key(const FwTask *task)
{
  g_autofree char *pattern = task->comm ? fw_pool_pattern(task->comm) : NULL;

  return g_quark_from_string(pattern);
}

/* What the tasks of one group have in common. */
static guint64
group_key(const FwTask *task, FwGrouping grouping)
{
  switch (grouping) {
  case FW_GROUP_BY_NAME:
    /* A profile interns its strings, so equal names have the same address. */
    return GPOINTER_TO_SIZE(task->comm);
  case FW_GROUP_BY_POOL:
    return pool_key(task);
  case FW_GROUP_BY_PROCESS:
    return (guint64)task->pid;
  default:
    return (guint64)task->tid;
  }
}

FwTaskGroups
fw_task_groups_find(const FwProfile *profile, FwGrouping grouping, const FwWeight *weights)
{
  FwTaskGroups found = {.of_task = g_new0(guint32, profile->n_tasks)};
  g_auto(FwIntMap) numbers = {0};      /* from a key to 1 + its group's index */
  g_auto(FwIntMap) seen_threads = {0}; /* from a group and a thread to its first task there */

  if (grouping == FW_GROUP_NONE)
    return found;
  found.groups = g_new0(FwTaskGroup, profile->n_tasks);
  for (guint32 id = 1; id < profile->n_tasks; id++) {
    const FwTask *task = &profile->tasks[id];
    FwTaskGroup *group;
    guint32 index;

    if (weights && weights[id].samples == 0)
      continue;
    index = fw_int_map_intern(&numbers, group_key(task, grouping), found.n_groups + 1) - 1;
    found.of_task[id] = index;
    group = &found.groups[index];
    if (index == found.n_groups) {
      *group = (FwTaskGroup){.task = task, .first_task = id};
      found.n_groups++;
    }
    group->last_task = id;
    if (grouping == FW_GROUP_BY_THREAD || task->tid == task->pid)
      group->task = task;
    if (fw_int_map_intern(&seen_threads, fw_pair(index, task->tid), id) == id)
      group->n_threads++;
    if (weights)
      fw_weight_add(&group->weight, weights[id]);
  }
  return found;
}

void
fw_task_groups_clear(FwTaskGroups *groups)
{
  g_clear_pointer(&groups->groups, g_free);
  g_clear_pointer(&groups->of_task, g_free);
  groups->n_groups = 0;
}
