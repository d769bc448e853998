#include "capture/preload/members.h"

#include "base/base.h"
#include "capture/perf/abi.h"

#define MAX_LISTED_NAMES 4
#define COMM_BYTES 16
/* A program that is younger than this at the end may still have been loading its libraries. */
#define LOADING_NS 100000000

typedef struct {
  struct perf_event_header header;
  guint32 pid, tid;
  char comm[];
} CommRecord;

/* A program that was executed, and has not yet said that it is followed. */
typedef struct {
  guint64 exec_ns;
  char name[COMM_BYTES];
} Silent;

struct FwMembers {
  GHashTable *threads; /* each tid to its pid */
  guint32 recent_pid, recent_tid;
  GHashTable *silent; /* by pid */
  guint n_unfollowed;
  GPtrArray *unfollowed_names; /* the first few */
};

static void
add_thread(FwMembers *members, guint32 pid, guint32 tid)
{
  g_hash_table_insert(members->threads, GUINT_TO_POINTER(tid), GUINT_TO_POINTER(pid));
}

FwMembers *
fw_members_new(guint32 pid)
{
  FwMembers *members = g_new0(FwMembers, 1);

  members->threads = g_hash_table_new(NULL, NULL);
  members->silent = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  members->unfollowed_names = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  add_thread(members, pid, pid);
  return members;
}

void
fw_members_free(FwMembers *members)
{
  g_hash_table_unref(members->threads);
  g_hash_table_unref(members->silent);
  g_ptr_array_unref(members->unfollowed_names);
  g_free(members);
}

static void
count_unfollowed(FwMembers *members, const Silent *program)
{
  GPtrArray *names = members->unfollowed_names;
  g_autofree char *name = g_utf8_make_valid(program->name, -1);

  members->n_unfollowed++;
  if (names->len < MAX_LISTED_NAMES &&
      !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
    g_ptr_array_add(names, g_steal_pointer(&name));
}

static void
end_program(FwMembers *members, guint32 pid)
{
  const Silent *program = g_hash_table_lookup(members->silent, GUINT_TO_POINTER(pid));

  if (!program)
    return;
  count_unfollowed(members, program);
  g_hash_table_remove(members->silent, GUINT_TO_POINTER(pid));
}

static void
observe_exec(FwMembers *members, const CommRecord *exec)
{
  const guint8 *end = (const guint8 *)exec + exec->header.size;
  Silent *program = g_new0(Silent, 1);

  end_program(members, exec->pid);
  program->exec_ns = ((const FwRecordTrailer *)end - 1)->time;
  g_strlcpy(program->name, exec->comm, sizeof program->name);
  g_hash_table_insert(members->silent, GUINT_TO_POINTER(exec->pid), program);
  /* Whichever thread executes a program gets the number of the first. */
  add_thread(members, exec->pid, exec->pid);
}

static void
observe_exit(FwMembers *members, const FwExitStart *exit)
{
  g_hash_table_remove(members->threads, GUINT_TO_POINTER(exit->tid));
  members->recent_tid = 0;
  if (exit->tid == exit->pid)
    end_program(members, exit->pid);
}

void
fw_members_observe(FwMembers *members, const guint8 *record)
{
  const struct perf_event_header *header = (const struct perf_event_header *)record;
  const FwExitStart *task = (const FwExitStart *)record; /* a fork's record is alike */

  if (header->type == PERF_RECORD_FORK)
    add_thread(members, task->pid, task->tid);
  else if (header->type == PERF_RECORD_EXIT)
    observe_exit(members, task);
  else if (header->type == PERF_RECORD_COMM && (header->misc & PERF_RECORD_MISC_COMM_EXEC))
    observe_exec(members, (const CommRecord *)record);
}

gboolean
fw_members_have(FwMembers *members, guint32 pid, guint32 tid)
{
  if (pid == 0 || tid == 0)
    return FALSE;
  if (pid == members->recent_pid && tid == members->recent_tid)
    return TRUE;
  if (g_hash_table_lookup(members->threads, GUINT_TO_POINTER(tid)) != GUINT_TO_POINTER(pid))
    return FALSE;
  members->recent_pid = pid;
  members->recent_tid = tid;
  return TRUE;
}

void
fw_members_set_followed(FwMembers *members, guint32 pid)
{
  g_hash_table_remove(members->silent, GUINT_TO_POINTER(pid));
}

char *
fw_members_describe_unfollowed(FwMembers *members, guint64 end_ns)
{
  g_autofree char *names = NULL;
  GHashTableIter iter;
  gpointer value;

  g_hash_table_iter_init(&iter, members->silent);
  while (g_hash_table_iter_next(&iter, NULL, &value)) {
    const Silent *program = value;

    if (program->exec_ns + LOADING_NS <= end_ns)
      count_unfollowed(members, program);
    g_hash_table_iter_remove(&iter);
  }
  if (members->n_unfollowed == 0)
    return NULL;
  names = g_strjoinv(", ", (char **)members->unfollowed_names->pdata);
  return g_strdup_printf(
      ngettext("The allocations of %u program were not followed (%s). The library cannot work in "
               "one that is static, 32-bit or setuid, has a sanitizer or an allocator of its own, "
               "or starts as another user, in a sandbox or without LD_PRELOAD. Record it as the "
               "command itself, or with -p.",
               "The allocations of %u programs were not followed (among them %s). The library "
               "cannot work in one that is static, 32-bit or setuid, has a sanitizer or an "
               "allocator of its own, or starts as another user, in a sandbox or without "
               "LD_PRELOAD. Record each as the command itself, or with -p.",
               members->n_unfollowed),
      members->n_unfollowed, names);
}
