#include "records/tasks.h"

#include "system/cgroups.h"

#define STRING_CHUNK_BYTES 4096

struct FwTasks {
  GHashTable *all;     /* a set of FwTask */
  GHashTable *cgroups; /* paths by id; NULL for a group that was looked for in vain */
  gboolean has_local_cgroups;
  GStringChunk *strings;
};

static guint
hash_task(gconstpointer data)
{
  const FwTask *task = data;

  return (guint)task->tid * 31 + g_direct_hash(task->comm) + g_direct_hash(task->cgroup) +
         (guint)task->uid * 7 + (guint)task->gid;
}

static gboolean
equal_tasks(gconstpointer a, gconstpointer b)
{
  return fw_tasks_are_equal(a, b);
}

FwTasks *
fw_tasks_new(void)
{
  FwTasks *tasks = g_new0(FwTasks, 1);

  tasks->all = g_hash_table_new_full(hash_task, equal_tasks, g_free, NULL);
  tasks->cgroups = g_hash_table_new(NULL, NULL);
  tasks->strings = g_string_chunk_new(STRING_CHUNK_BYTES);
  return tasks;
}

void
fw_tasks_free(FwTasks *tasks)
{
  g_hash_table_unref(tasks->all);
  g_hash_table_unref(tasks->cgroups);
  g_string_chunk_free(tasks->strings);
  g_free(tasks);
}

const char *
fw_tasks_intern_text(FwTasks *tasks, const char *bytes)
{
  g_autofree char *valid = g_utf8_make_valid(bytes, -1);

  return g_string_chunk_insert_const(tasks->strings, valid);
}

FwTask *
fw_tasks_intern(FwTasks *tasks, const FwTask *task)
{
  FwTask *lasting = g_hash_table_lookup(tasks->all, task);

  if (!lasting) {
    lasting = g_memdup2(task, sizeof *task);
    g_hash_table_add(tasks->all, lasting);
  }
  return lasting;
}

void
fw_tasks_name_cgroup(FwTasks *tasks, guint64 id, const char *path)
{
  g_hash_table_insert(tasks->cgroups, GSIZE_TO_POINTER(id),
                      (gpointer)fw_tasks_intern_text(tasks, path));
}

void
fw_tasks_use_local_cgroups(FwTasks *tasks)
{
  tasks->has_local_cgroups = TRUE;
}

static void
name_local_cgroups(FwTasks *tasks)
{
  g_autoptr(GHashTable) groups = fw_cgroups_scan();
  GHashTableIter iter;
  gpointer id, path;

  g_hash_table_iter_init(&iter, groups);
  while (g_hash_table_iter_next(&iter, &id, &path))
    fw_tasks_name_cgroup(tasks, GPOINTER_TO_SIZE(id), path);
}

const char *
fw_tasks_cgroup_path(FwTasks *tasks, guint64 id)
{
  gpointer key = GSIZE_TO_POINTER(id);
  gpointer path;

  if (g_hash_table_lookup_extended(tasks->cgroups, key, NULL, &path))
    return path;
  if (!tasks->has_local_cgroups)
    return NULL;
  /* A group that is already gone keeps this NULL, and is not looked for again. */
  g_hash_table_insert(tasks->cgroups, key, NULL);
  name_local_cgroups(tasks);
  return g_hash_table_lookup(tasks->cgroups, key);
}
