/* Executions come from perf's records of forks, execs and exits. The kernel writes those only for
 * the processes that the recording may follow. When one executes a setuid program, the kernel
 * writes the exec, and then an exit that is none, before the program has mapped anything. So a
 * recording holds each exec back until its first mapping, and keeps nothing of such a program.
 *
 * Arguments arrive apart. Those from /proc are read some time after the exec, when the number may
 * already mean another program. The records show that later: if an execution ended before its
 * arguments were read, they are taken away again. */
#include "records/executions.h"

#include "system/processes.h"

typedef struct {
  FwExecution execution; /* its text is GRefString, which a copy shares with its parent */
  gboolean is_listed;
  gboolean has_children;
  gboolean awaits_arguments;
  gboolean leader_has_exited;
  guint n_other_threads; /* of those that were seen to start */
  guint64 read_ns;       /* when /proc was read for it, or 0 */
  const char *next_name; /* of an exec that is held back, or NULL */
  guint64 next_start_ns;
} Process;

struct FwExecutions {
  FwExecutionOptions options;
  GHashTable *processes; /* by pid */
};

/* @text may be NULL. */
static void
set_text(const char **place, const char *text)
{
  g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

  if (*place)
    g_ref_string_release((char *)*place);
  *place = valid ? g_ref_string_new(valid) : NULL;
}

static const char *
share_text(const char *text)
{
  return text ? g_ref_string_acquire((char *)text) : NULL;
}

static void
free_process(gpointer data)
{
  Process *process = data;

  set_text(&process->execution.name, NULL);
  set_text(&process->execution.command, NULL);
  set_text(&process->next_name, NULL);
  g_free(process);
}

FwExecutions *
fw_executions_new(void)
{
  FwExecutions *executions = g_new0(FwExecutions, 1);

  executions->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
  return executions;
}

void
fw_executions_free(FwExecutions *executions)
{
  g_hash_table_unref(executions->processes);
  g_free(executions);
}

void
fw_executions_connect(FwExecutions *executions, FwExecutionOptions options)
{
  executions->options = options;
}

static gint64
time_or_unknown(guint64 time)
{
  return time > 0 && time <= G_MAXINT64 ? (gint64)time : -1;
}

static Process *
find(FwExecutions *executions, guint32 pid)
{
  return g_hash_table_lookup(executions->processes, GUINT_TO_POINTER(pid));
}

/* It takes the place of any other process with that number. */
static Process *
add(FwExecutions *executions, guint32 pid)
{
  Process *process = g_new0(Process, 1);

  process->execution = (FwExecution){.pid = pid, .ppid = -1, .start_ns = -1, .end_ns = -1};
  g_hash_table_insert(executions->processes, GUINT_TO_POINTER(pid), process);
  return process;
}

static Process *
find_or_add(FwExecutions *executions, guint32 pid)
{
  Process *process = find(executions, pid);

  return process ? process : add(executions, pid);
}

static void
report(FwExecutions *executions, Process *process)
{
  if (process->is_listed && executions->options.put)
    executions->options.put(executions->options.data, &process->execution);
}

static void
set_arguments(Process *process, const char *bytes, gsize length, gboolean is_cut)
{
  g_autofree char *command = fw_arguments_quote(bytes, length, is_cut);

  set_text(&process->execution.command, command);
}

static void
read_arguments(FwExecutions *executions, Process *process, int task_fd)
{
  g_autofree char *bytes = NULL;
  gsize length = 0;

  if (!executions->options.omits_arguments)
    bytes = fw_task_read(task_fd, "cmdline", &length);
  /* A program that writes its own title there pads it with null bytes. */
  while (bytes && length > 2 && bytes[length - 1] == '\0' && bytes[length - 2] == '\0' &&
         process->execution.start_ns < 0)
    length--;
  if (bytes)
    set_arguments(process, bytes, length, FALSE);
  process->read_ns = fw_now_ns();
}

void
fw_executions_read_existing(FwExecutions *executions, guint32 pid)
{
  fw_autofd int fd = fw_task_open(pid);
  Process *process;
  FwTaskStat stat;

  if (!fw_task_stat(fd, &stat) || stat.has_ended)
    return;
  process = add(executions, pid);
  process->execution.ppid = stat.parent;
  set_text(&process->execution.name, stat.comm);
  read_arguments(executions, process, fd);
}

void
fw_executions_set_parent(FwExecutions *executions, guint32 pid, guint32 ppid)
{
  if (pid != ppid)
    find_or_add(executions, pid)->execution.ppid = ppid;
}

void
fw_executions_set_name(FwExecutions *executions, guint32 pid, const char *name)
{
  Process *process = find_or_add(executions, pid);

  /* A program that was seen to start keeps the name of its file. */
  if (process->execution.start_ns >= 0 && !process->execution.is_copy)
    return;
  set_text(&process->execution.name, name);
  report(executions, process);
}

void
fw_executions_list(FwExecutions *executions, guint32 pid)
{
  Process *process = find(executions, pid);

  if (!process || process->is_listed || !process->execution.name)
    return;
  process->is_listed = TRUE;
  report(executions, process);
}

GArray *
fw_executions_running(FwExecutions *executions)
{
  GArray *pids = g_array_new(FALSE, FALSE, sizeof(guint32));
  GHashTableIter iter;
  gpointer value;

  g_hash_table_iter_init(&iter, executions->processes);
  while (g_hash_table_iter_next(&iter, NULL, &value)) {
    const Process *process = value;
    guint32 pid = process->execution.pid;

    if (process->is_listed)
      g_array_append_val(pids, pid);
  }
  return pids;
}

void
fw_executions_fork(FwExecutions *executions, guint32 pid, guint32 ppid, guint64 time)
{
  Process *parent = find(executions, ppid);
  const Process *known = find(executions, pid);
  guint32 id;
  Process *child;

  if (pid == ppid) {
    if (parent)
      parent->n_other_threads++;
    return;
  }
  /* A process that started just before /proc was read has its row already. */
  id = known && known->read_ns > time ? known->execution.id : 0;
  child = add(executions, pid);
  child->execution.id = id;
  child->execution.ppid = ppid;
  child->execution.start_ns = time_or_unknown(time);
  child->execution.is_copy = TRUE;
  child->is_listed = id != 0 || !executions->options.only_sampled;
  if (parent) {
    parent->has_children = TRUE;
    child->execution.name = share_text(parent->execution.name);
    child->execution.command = share_text(parent->execution.command);
  }
  if (!executions->options.only_sampled)
    fw_executions_list(executions, ppid);
  report(executions, child);
}

static void
end(FwExecutions *executions, Process *process, guint64 time)
{
  process->execution.end_ns = time_or_unknown(time);
  if (process->read_ns > time)
    set_text(&process->execution.command, NULL);
  report(executions, process);
}

static void
start_program(FwExecutions *executions, guint32 pid, const char *name, guint64 time)
{
  Process *process = find_or_add(executions, pid);

  if (!process->execution.is_copy || process->has_children) {
    gint64 ppid = process->execution.ppid;

    end(executions, process, time);
    process = add(executions, pid);
    process->execution.ppid = ppid;
    process->execution.start_ns = time_or_unknown(time);
  } else {
    process->execution.exec_ns = time;
  }
  process->execution.is_copy = FALSE;
  process->is_listed |= !executions->options.only_sampled;
  process->awaits_arguments = !executions->options.omits_arguments;
  process->leader_has_exited = FALSE;
  process->n_other_threads = 0;
  set_text(&process->execution.name, name);
  set_text(&process->execution.command, NULL);

  if (executions->options.reads_proc) {
    fw_autofd int fd = fw_task_open(pid);

    read_arguments(executions, process, fd);
  }
  report(executions, process);
}

void
fw_executions_exec(FwExecutions *executions, guint32 pid, const char *name, guint64 time)
{
  Process *process;

  if (!executions->options.awaits_mapping) {
    start_program(executions, pid, name, time);
    return;
  }
  process = find_or_add(executions, pid);
  set_text(&process->next_name, name);
  process->next_start_ns = time;
  /* The exec has ended all other threads. */
  process->n_other_threads = 0;
}

void
fw_executions_map(FwExecutions *executions, guint32 pid)
{
  Process *process = find(executions, pid);
  g_autofree char *name = process ? g_strdup(process->next_name) : NULL;

  if (!name)
    return;
  set_text(&process->next_name, NULL);
  start_program(executions, pid, name, process->next_start_ns);
}

void
fw_executions_exit(FwExecutions *executions, guint32 pid, guint32 tid, guint64 time)
{
  Process *process = find(executions, pid);

  if (!process)
    return;
  if (tid == pid)
    process->leader_has_exited = TRUE;
  else if (process->n_other_threads > 0)
    process->n_other_threads--;
  if (!process->leader_has_exited || process->n_other_threads > 0)
    return;
  end(executions, process, time);
  g_hash_table_remove(executions->processes, GUINT_TO_POINTER(pid));
}

void
fw_executions_set_arguments(FwExecutions *executions, guint32 pid, const char *bytes, gsize length,
                            gboolean is_cut)
{
  Process *process = find(executions, pid);

  if (!process || !process->awaits_arguments)
    return;
  process->awaits_arguments = FALSE;
  set_arguments(process, bytes, length, is_cut);
  report(executions, process);
}
