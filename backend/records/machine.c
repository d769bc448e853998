#include "records/machine.h"

#include "records/tasks.h"
#include "system/maps.h"

/* A thread is still sampled for a moment after its exit record, so it is forgotten only when this
 * many more have exited. */
#define KEPT_EXITS 1024

/* A process's heap blocks and mappings can take much more room, so they go sooner after its last
 * thread. */
#define EXITS_WITH_BLOCKS 16

/* What the kernel gives as the pid and tid of a thread that is already gone. */
#define NO_TASK G_MAXUINT32

/* What an FwTask has for a number that is not known. */
#define UNKNOWN (-1)

/* A process is kept for as long as any of its threads is. */
typedef struct {
  guint32 pid;
  guint n_threads;
  guint n_exited; /* of those */
  FwProcess *process;
} ThreadGroup;

typedef struct {
  guint32 tid;
  ThreadGroup *group;
  const char *comm;
  gint64 uid, gid;
  guint64 exit_number; /* its place among all exits, from 1; or 0 while it lives */
  FwTask *last_task;   /* or NULL */
} Thread;

struct FwMachine {
  GHashTable *groups;    /* ThreadGroup, by pid */
  GHashTable *threads;   /* Thread, by tid */
  Thread *recent_thread; /* the last that was ensured, or NULL */
  FwTasks *tasks;
  FwExecutions *executions;
  guint32 exited[KEPT_EXITS]; /* a ring of tids, indexed by exit number */
  guint64 n_exits;
  guint64 last_mappings_id;
  gboolean follows_data;
};

static void
free_group(gpointer data)
{
  ThreadGroup *group = data;

  fw_process_free(group->process);
  g_free(group);
}

FwMachine *
fw_machine_new(void)
{
  FwMachine *machine = g_new0(FwMachine, 1);

  machine->groups = g_hash_table_new_full(NULL, NULL, NULL, free_group);
  machine->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  machine->tasks = fw_tasks_new();
  machine->executions = fw_executions_new();
  /* No record names the idle task. */
  fw_machine_set_comm(machine, 0, 0, "swapper");
  return machine;
}

void
fw_machine_free(FwMachine *machine)
{
  g_hash_table_unref(machine->groups);
  g_hash_table_unref(machine->threads);
  fw_tasks_free(machine->tasks);
  fw_executions_free(machine->executions);
  g_free(machine);
}

FwExecutions *
fw_machine_executions(FwMachine *machine)
{
  return machine->executions;
}

static guint64
new_mappings_id(FwMachine *machine)
{
  return ++machine->last_mappings_id;
}

FwProcess *
fw_machine_process(FwMachine *machine, guint32 pid)
{
  const ThreadGroup *group = g_hash_table_lookup(machine->groups, GUINT_TO_POINTER(pid));

  return group ? group->process : NULL;
}

static ThreadGroup *
ensure_group(FwMachine *machine, guint32 pid)
{
  ThreadGroup *group = g_hash_table_lookup(machine->groups, GUINT_TO_POINTER(pid));

  if (!group) {
    group = g_new(ThreadGroup, 1);
    *group = (ThreadGroup){.pid = pid, .process = fw_process_new()};
    g_hash_table_insert(machine->groups, GUINT_TO_POINTER(pid), group);
  }
  return group;
}

static Thread *
find_thread(FwMachine *machine, guint32 tid)
{
  return g_hash_table_lookup(machine->threads, GUINT_TO_POINTER(tid));
}

static void
set_exit_number(Thread *thread, guint64 number)
{
  if (thread->exit_number != 0)
    thread->group->n_exited--;
  if (number != 0)
    thread->group->n_exited++;
  thread->exit_number = number;
}

static void
forget_thread(FwMachine *machine, Thread *thread)
{
  ThreadGroup *group = thread->group;

  machine->recent_thread = NULL;
  set_exit_number(thread, 0);
  g_hash_table_remove(machine->threads, GUINT_TO_POINTER(thread->tid));
  group->n_threads--;
  if (group->n_threads == 0)
    g_hash_table_remove(machine->groups, GUINT_TO_POINTER(group->pid));
}

static Thread *
find_or_add_thread(FwMachine *machine, guint32 pid, guint32 tid)
{
  Thread *thread = find_thread(machine, tid);

  if (G_LIKELY(thread && thread->group->pid == pid))
    return thread;
  /* The number has passed to a thread of another process. */
  if (thread)
    forget_thread(machine, thread);

  thread = g_new(Thread, 1);
  *thread = (Thread){
      .tid = tid,
      .group = ensure_group(machine, pid),
      .uid = UNKNOWN,
      .gid = UNKNOWN,
  };
  thread->group->n_threads++;
  g_hash_table_insert(machine->threads, GUINT_TO_POINTER(tid), thread);
  return thread;
}

static inline Thread *
ensure_thread(FwMachine *machine, guint32 pid, guint32 tid)
{
  const Thread *recent = machine->recent_thread;

  if (!recent || recent->tid != tid || recent->group->pid != pid)
    machine->recent_thread = find_or_add_thread(machine, pid, tid);
  return machine->recent_thread;
}

FwProcess *
fw_machine_enter_thread(FwMachine *machine, guint32 pid, guint32 tid)
{
  return ensure_thread(machine, pid, tid)->group->process;
}

void
fw_machine_fork(FwMachine *machine, guint32 pid, guint32 tid, guint32 parent_pid,
                guint32 parent_tid)
{
  Thread *child = ensure_thread(machine, pid, tid);
  const Thread *parent = find_thread(machine, parent_tid);

  set_exit_number(child, 0);
  child->last_task = NULL;
  child->comm = parent ? parent->comm : NULL;
  child->uid = parent ? parent->uid : UNKNOWN;
  child->gid = parent ? parent->gid : UNKNOWN;
  if (pid != parent_pid)
    fw_process_inherit(child->group->process, fw_machine_process(machine, parent_pid));
}

void
fw_machine_exec(FwMachine *machine, guint32 pid)
{
  Thread *leader = ensure_thread(machine, pid, pid);

  /* When another thread executes a program, it takes the number of the leader, which exited. */
  set_exit_number(leader, 0);
  leader->last_task = NULL;
  fw_process_reset(leader->group->process, new_mappings_id(machine));
}

/* The thread of the exit that came @distance before the one with @number, or NULL. Its tid may
 * since have passed to another thread, which is not it. */
static Thread *
find_exited(FwMachine *machine, guint64 number, guint distance)
{
  Thread *thread;

  if (number <= distance)
    return NULL;
  thread = find_thread(machine, machine->exited[(number - distance) % KEPT_EXITS]);
  return thread && thread->exit_number == number - distance ? thread : NULL;
}

void
fw_machine_exit(FwMachine *machine, guint32 tid)
{
  guint64 number = ++machine->n_exits;
  const Thread *earlier = find_exited(machine, number, EXITS_WITH_BLOCKS);
  Thread *oldest = find_exited(machine, number, KEPT_EXITS);
  Thread *thread;

  if (earlier && earlier->group->n_exited == earlier->group->n_threads)
    fw_process_shrink(earlier->group->process, new_mappings_id(machine));
  if (oldest)
    forget_thread(machine, oldest);
  machine->exited[number % KEPT_EXITS] = tid;
  thread = find_thread(machine, tid);
  if (thread)
    set_exit_number(thread, number);
}

gboolean
fw_machine_has_thread(FwMachine *machine, guint32 pid, guint32 tid)
{
  const Thread *thread = find_thread(machine, tid);

  return thread && thread->exit_number == 0 && thread->group->pid == pid;
}

void
fw_machine_set_comm(FwMachine *machine, guint32 pid, guint32 tid, const char *comm)
{
  Thread *thread = ensure_thread(machine, pid, tid);

  thread->comm = fw_tasks_intern_text(machine->tasks, comm);
}

void
fw_machine_set_ids(FwMachine *machine, guint32 pid, guint32 tid, guint32 uid, guint32 gid)
{
  Thread *thread = ensure_thread(machine, pid, tid);

  thread->uid = uid;
  thread->gid = gid;
}

void
fw_machine_name_cgroup(FwMachine *machine, guint64 id, const char *path)
{
  fw_tasks_name_cgroup(machine->tasks, id, path);
}

void
fw_machine_use_local_cgroups(FwMachine *machine)
{
  fw_tasks_use_local_cgroups(machine->tasks);
}

void
fw_machine_map(FwMachine *machine, guint32 pid, const FwMapping *mapping)
{
  fw_process_map(ensure_group(machine, pid)->process, mapping, new_mappings_id(machine));
}

void
fw_machine_follow_data(FwMachine *machine)
{
  machine->follows_data = TRUE;
}

void
fw_machine_map_region(FwMachine *machine, guint32 pid, FwRange region)
{
  if (!machine->follows_data)
    return;
  region.name = fw_tasks_intern_text(machine->tasks, region.name);
  fw_space_map(fw_process_space(ensure_group(machine, pid)->process), region);
}

static void
map_entry(FwMachine *machine, guint32 pid, const FwMapsEntry *entry)
{
  g_autoptr(FwMappedFile) file = fw_mapped_file_new(entry->path);
  FwMapping mapping = {
      .start = entry->start,
      .end = entry->end,
      .offset = entry->offset,
      .file = entry->is_executable ? file : NULL,
  };
  FwRange region = {
      .start = entry->start,
      .end = entry->end,
      .name = file->path,
      .is_guard = !entry->is_readable && !entry->is_writable && !entry->is_executable,
  };

  file->device = entry->device;
  file->inode = entry->inode;
  fw_machine_map(machine, pid, &mapping);
  fw_machine_map_region(machine, pid, region);
}

void
fw_machine_map_text(FwMachine *machine, guint32 pid, char *maps)
{
  FwMapsEntry entry, before = {0}, copy = {0};

  while (fw_maps_next(&maps, &entry)) {
    /* Anonymous code between two parts of one file is that file's, copied to huge pages. */
    if (copy.end == entry.start && copy.inode == entry.inode)
      map_entry(machine, pid, &copy);
    copy = (FwMapsEntry){0};
    if (entry.is_executable && before.inode != 0 && before.end == entry.start &&
        (!*entry.path || fw_path_is_anonymous(entry.path))) {
      copy = before;
      copy.offset += entry.start - before.start;
      copy.start = entry.start;
      copy.end = entry.end;
      copy.is_executable = TRUE;
    }
    map_entry(machine, pid, &entry);
    before = entry;
  }
}

/* The pid or the tid of a sample. One that the kernel did not know is taken out of @values. */
static gint64
take_task_number(FwValues *values, FwField field)
{
  guint32 number = values->slot[field];

  if (FW_HAS(values->present, field) && number != NO_TASK)
    return number;
  values->present &= ~((FwFields)1 << field);
  return UNKNOWN;
}

FwTask *
fw_machine_task(FwMachine *machine, FwValues *values, gboolean with_ids)
{
  gint64 pid = take_task_number(values, FW_FIELD_PID);
  gint64 tid = take_task_number(values, FW_FIELD_TID);
  Thread *thread = ensure_thread(machine, (guint32)pid, (guint32)tid);
  FwTask task = {.pid = pid, .tid = tid, .uid = UNKNOWN, .gid = UNKNOWN, .comm = thread->comm};

  if (with_ids && thread->uid != UNKNOWN) {
    task.uid = thread->uid;
    task.gid = thread->gid;
    fw_values_set(values, FW_FIELD_UID, task.uid);
    fw_values_set(values, FW_FIELD_GID, task.gid);
  }
  if (FW_HAS(values->present, FW_FIELD_CGROUP_ID))
    task.cgroup = fw_tasks_cgroup_path(machine->tasks, values->slot[FW_FIELD_CGROUP_ID]);

  /* A thread's task rarely changes, so most samples need no lookup. */
  if (!thread->last_task || !fw_tasks_are_equal(thread->last_task, &task)) {
    thread->last_task = fw_tasks_intern(machine->tasks, &task);
    fw_executions_list(machine->executions, (guint32)pid);
  }
  return thread->last_task;
}

FwTask *
fw_machine_find_task(FwMachine *machine, guint32 tid)
{
  const Thread *thread = find_thread(machine, tid);
  FwValues values = {0};

  if (!thread)
    return NULL;
  fw_values_set(&values, FW_FIELD_PID, thread->group->pid);
  fw_values_set(&values, FW_FIELD_TID, tid);
  return fw_machine_task(machine, &values, FALSE);
}
