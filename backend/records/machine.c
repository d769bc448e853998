#include "records/machine.h"

#include "system/cgroups.h"

#include <stdlib.h>
#include <sys/sysmacros.h>

/* A thread is still sampled for a moment after its exit record, so the last few are kept. */
#define KEPT_EXITS 1024

struct FwProcess {
  guint32 pid;
  guint n_threads;
  GArray *mappings; /* sorted, and without overlaps */
  guint64 layout;
  FwSpace space;
  FwJit *jit; /* borrowed, or NULL */
};

typedef struct {
  guint32 tid;
  FwProcess *process;
  const char *comm;
  gint64 uid, gid;
  guint64 exit_number; /* or 0 while it lives */
  FwTask *task;        /* the last one given out */
} Thread;

struct FwMachine {
  GHashTable *processes, *threads, *cgroups;
  GHashTable *tasks;
  GStringChunk *strings;
  guint32 exited[KEPT_EXITS];
  guint64 n_exits, n_layouts;
  gboolean is_local, follows_data;
};

static void
clear_mapping(gpointer mapping)
{
  fw_mapped_file_unref(((FwMapping *)mapping)->file);
}

static void
free_process(gpointer process)
{
  g_array_unref(((FwProcess *)process)->mappings);
  g_clear_pointer(&((FwProcess *)process)->jit, fw_jit_retire);
  fw_space_clear(&((FwProcess *)process)->space);
  g_free(process);
}

/* Text in tasks is interned, so pointers compare. */
static gboolean
tasks_equal(gconstpointer a, gconstpointer b)
{
  return memcmp(a, b, offsetof(FwTask, id)) == 0;
}

static guint
hash_task(gconstpointer data)
{
  const FwTask *task = data;

  return (guint)task->tid * 31 + g_direct_hash(task->comm) + g_direct_hash(task->cgroup) +
         (guint)task->uid * 7 + (guint)task->gid;
}

FwMachine *
fw_machine_new(void)
{
  FwMachine *machine = g_new0(FwMachine, 1);

  machine->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
  machine->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  machine->cgroups = g_hash_table_new(NULL, NULL);
  machine->tasks = g_hash_table_new_full(hash_task, tasks_equal, g_free, NULL);
  machine->strings = g_string_chunk_new(4096);
  fw_machine_set_comm(machine, 0, 0, "swapper");
  return machine;
}

void
fw_machine_free(FwMachine *machine)
{
  g_hash_table_unref(machine->processes);
  g_hash_table_unref(machine->threads);
  g_hash_table_unref(machine->cgroups);
  g_hash_table_unref(machine->tasks);
  g_string_chunk_free(machine->strings);
  g_free(machine);
}

static const char *
intern(FwMachine *machine, const char *bytes)
{
  g_autofree char *valid = g_utf8_make_valid(bytes, -1);

  return g_string_chunk_insert_const(machine->strings, valid);
}

FwProcess *
fw_machine_process(FwMachine *machine, guint32 pid)
{
  return g_hash_table_lookup(machine->processes, GUINT_TO_POINTER(pid));
}

static FwProcess *
ensure_process(FwMachine *machine, guint32 pid)
{
  FwProcess *process = fw_machine_process(machine, pid);

  if (!process) {
    process = g_new0(FwProcess, 1);
    process->pid = pid;
    process->mappings = g_array_new(FALSE, FALSE, sizeof(FwMapping));
    g_array_set_clear_func(process->mappings, clear_mapping);
    g_hash_table_insert(machine->processes, GUINT_TO_POINTER(pid), process);
  }
  return process;
}

static Thread *
find_thread(FwMachine *machine, guint32 tid)
{
  return g_hash_table_lookup(machine->threads, GUINT_TO_POINTER(tid));
}

static void
forget_thread(FwMachine *machine, Thread *thread)
{
  if (--thread->process->n_threads == 0)
    g_hash_table_remove(machine->processes, GUINT_TO_POINTER(thread->process->pid));
  g_hash_table_remove(machine->threads, GUINT_TO_POINTER(thread->tid));
}

static Thread *
ensure_thread(FwMachine *machine, guint32 pid, guint32 tid)
{
  Thread *thread = find_thread(machine, tid);

  if (G_LIKELY(thread && thread->process->pid == pid))
    return thread;
  if (thread)
    forget_thread(machine, thread);
  thread =
      g_memdup2(&(Thread){tid, ensure_process(machine, pid), .uid = -1, .gid = -1}, sizeof *thread);
  thread->process->n_threads++;
  g_hash_table_insert(machine->threads, GUINT_TO_POINTER(tid), thread);
  return thread;
}

static void
unmap_all(FwMachine *machine, FwProcess *process)
{
  g_array_set_size(process->mappings, 0);
  g_clear_pointer(&process->jit, fw_jit_retire);
  fw_space_clear(&process->space);
  process->layout = ++machine->n_layouts;
}

void
fw_machine_fork(FwMachine *machine, guint32 pid, guint32 tid, guint32 parent_pid,
                guint32 parent_tid)
{
  Thread *child = ensure_thread(machine, pid, tid);
  const Thread *parent = find_thread(machine, parent_tid);
  const FwProcess *source = fw_machine_process(machine, parent_pid);

  child->exit_number = 0;
  child->comm = parent ? parent->comm : NULL;
  child->uid = parent ? parent->uid : -1;
  child->gid = parent ? parent->gid : -1;
  if (pid == parent_pid)
    return;
  unmap_all(machine, child->process);
  child->process->layout = source ? source->layout : 0;
  if (source)
    fw_space_inherit(&child->process->space, &source->space);
  for (guint i = 0; source && i < source->mappings->len; i++) {
    g_rc_box_acquire(g_array_index(source->mappings, FwMapping, i).file);
    g_array_append_val(child->process->mappings, g_array_index(source->mappings, FwMapping, i));
  }
}

void
fw_machine_exec(FwMachine *machine, guint32 pid)
{
  Thread *leader = ensure_thread(machine, pid, pid);

  /* When another thread executes a program, it takes the number of the leader, which exited. */
  leader->exit_number = 0;
  unmap_all(machine, leader->process);
}

void
fw_machine_exit(FwMachine *machine, guint32 tid)
{
  guint64 number = ++machine->n_exits;
  guint32 *slot = &machine->exited[number % KEPT_EXITS];
  Thread *thread = find_thread(machine, *slot);

  if (thread && thread->exit_number && thread->exit_number + KEPT_EXITS == number)
    forget_thread(machine, thread);
  *slot = tid;
  thread = find_thread(machine, tid);
  if (thread)
    thread->exit_number = number;
}

void
fw_machine_set_comm(FwMachine *machine, guint32 pid, guint32 tid, const char *comm)
{
  ensure_thread(machine, pid, tid)->comm = intern(machine, comm);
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
  g_hash_table_insert(machine->cgroups, GSIZE_TO_POINTER(id), (gpointer)intern(machine, path));
}

void
fw_machine_use_local_cgroups(FwMachine *machine)
{
  machine->is_local = TRUE;
}

static const char *
cgroup_path(FwMachine *machine, guint64 id)
{
  gpointer key = GSIZE_TO_POINTER(id), path = NULL;
  g_autoptr(GHashTable) groups = NULL;
  GHashTableIter iter;

  if (g_hash_table_lookup_extended(machine->cgroups, key, NULL, &path) || !machine->is_local)
    return path;
  /* A group that is gone already stays nameless, and is not looked for again. */
  g_hash_table_insert(machine->cgroups, key, NULL);
  groups = fw_cgroups_scan();
  g_hash_table_iter_init(&iter, groups);
  while (g_hash_table_iter_next(&iter, &key, &path))
    fw_machine_name_cgroup(machine, GPOINTER_TO_SIZE(key), path);
  return g_hash_table_lookup(machine->cgroups, GSIZE_TO_POINTER(id));
}

/* The index of the first mapping that ends after @address. */
static guint
first_after(const GArray *mappings, guint64 address)
{
  guint low = 0, high = mappings->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (g_array_index(mappings, FwMapping, middle).end <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void
fw_machine_map(FwMachine *machine, guint32 pid, const FwMapping *mapping)
{
  FwProcess *process = ensure_process(machine, pid);
  GArray *mappings = process->mappings;
  guint first = first_after(mappings, mapping->start), end = first, n = 0;
  FwMapping pieces[3];

  if (mapping->end <= mapping->start)
    return;
  while (end < mappings->len && g_array_index(mappings, FwMapping, end).start < mapping->end)
    end++;
  if (end == first && !mapping->file)
    return;
  if (end > first && g_array_index(mappings, FwMapping, first).start < mapping->start) {
    pieces[n] = g_array_index(mappings, FwMapping, first);
    pieces[n++].end = mapping->start;
  }
  if (mapping->file)
    pieces[n++] = *mapping;
  if (end > first && g_array_index(mappings, FwMapping, end - 1).end > mapping->end) {
    pieces[n] = g_array_index(mappings, FwMapping, end - 1);
    pieces[n].offset += mapping->end - pieces[n].start;
    pieces[n++].start = mapping->end;
  }
  for (guint i = 0; i < n; i++)
    g_rc_box_acquire(pieces[i].file);
  if (end > first)
    g_array_remove_range(mappings, first, end - first);
  g_array_insert_vals(mappings, first, pieces, n);
  process->layout = ++machine->n_layouts;
}

void
fw_machine_follow_data(FwMachine *machine)
{
  machine->follows_data = TRUE;
}

void
fw_machine_map_region(FwMachine *machine, guint32 pid, FwRange region)
{
  if (machine->follows_data) {
    region.name = intern(machine, region.name);
    fw_space_map(&ensure_process(machine, pid)->space, region);
  }
}

gboolean
fw_machine_has_thread(FwMachine *machine, guint32 pid, guint32 tid)
{
  const Thread *thread = find_thread(machine, tid);

  return thread && !thread->exit_number && thread->process->pid == pid;
}

void
fw_machine_map_text(FwMachine *machine, guint32 pid, char *maps)
{
  /* Each line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE   PATH". */
  for (char *line; (line = strsep(&maps, "\n"));) {
    g_auto(GStrv) fields = g_strsplit_set(line, "-: ", 3);
    g_autoptr(FwMappedFile) file = NULL;
    FwMapping mapping;
    guint64 major, minor, inode;
    char *rest;

    if (g_strv_length(fields) < 3 || strlen(fields[2]) < 5)
      continue;
    mapping.start = g_ascii_strtoull(fields[0], NULL, 16);
    mapping.end = g_ascii_strtoull(fields[1], NULL, 16);
    mapping.offset = g_ascii_strtoull(fields[2] + 5, &rest, 16);
    major = g_ascii_strtoull(rest, &rest, 16);
    minor = g_ascii_strtoull(rest + (*rest == ':'), &rest, 16);
    inode = g_ascii_strtoull(rest, &rest, 10);
    file = fw_mapped_file_new(g_strchug(rest));
    mapping.file = fields[2][2] == 'x' ? file : NULL;
    file->device = makedev(major, minor);
    file->inode = inode;
    fw_machine_map(machine, pid, &mapping);
    fw_machine_map_region(
        machine, pid,
        (FwRange){mapping.start, mapping.end, file->path, g_str_has_prefix(fields[2], "---")});
  }
}

const FwMapping *
fw_process_mapping(const FwProcess *process, guint64 address)
{
  guint index = first_after(process->mappings, address);
  const FwMapping *mapping =
      index < process->mappings->len ? &g_array_index(process->mappings, FwMapping, index) : NULL;

  return mapping && mapping->start <= address ? mapping : NULL;
}

const FwMapping *
fw_process_mapping_beside(const FwProcess *process, guint64 address, gboolean is_above)
{
  guint index = first_after(process->mappings, address) - !is_above;

  return index < process->mappings->len ? &g_array_index(process->mappings, FwMapping, index)
                                        : NULL;
}

FwJit **
fw_process_jit(FwProcess *process)
{
  return &process->jit;
}

FwSpace *
fw_process_space(FwProcess *process)
{
  return &process->space;
}

guint64
fw_process_layout(const FwProcess *process)
{
  return process->layout;
}

FwTask *
fw_machine_task(FwMachine *machine, FwValues *values, gboolean with_ids)
{
  /* The kernel gives -1 for a thread that is already gone. */
  guint32 pid = values->present & FW_BIT(PID) ? values->slot[FW_FIELD_PID] : G_MAXUINT32;
  guint32 tid = values->present & FW_BIT(TID) ? values->slot[FW_FIELD_TID] : G_MAXUINT32;
  Thread *thread = ensure_thread(machine, pid, tid);
  FwTask task = {
      .pid = pid == G_MAXUINT32 ? -1 : (gint64)pid,
      .tid = tid == G_MAXUINT32 ? -1 : (gint64)tid,
      .uid = with_ids ? thread->uid : -1,
      .gid = with_ids ? thread->gid : -1,
      .comm = thread->comm,
      .cgroup = values->present & FW_BIT(CGROUP_ID)
                    ? cgroup_path(machine, values->slot[FW_FIELD_CGROUP_ID])
                    : NULL,
  };

  values->present &= ~((task.pid < 0 ? FW_BIT(PID) : 0) | (task.tid < 0 ? FW_BIT(TID) : 0));
  if (task.uid >= 0) {
    fw_values_set(values, FW_FIELD_UID, task.uid);
    fw_values_set(values, FW_FIELD_GID, task.gid);
  }
  if (thread->task && tasks_equal(thread->task, &task))
    return thread->task;
  thread->task = g_hash_table_lookup(machine->tasks, &task);
  if (!thread->task) {
    thread->task = g_memdup2(&task, sizeof task);
    g_hash_table_add(machine->tasks, thread->task);
  }
  return thread->task;
}
