/* The thread only looks at each stop, and does not take it from the kernel. So if the thread ends
 * at any moment, the kernel detaches every program and delivers the signal that it had stopped for.
 * Ending the thread is therefore also the way to detach. It can be cancelled only while it waits.
 */
#include "client/tracer.h"

#include "client/load.h"
#include "system/processes.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define OPTIONS                                                                                    \
  (PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |           \
   PTRACE_O_TRACESYSGOOD)
/* With PTRACE_O_TRACESYSGOOD, a system call stops with this. */
#define SYSTEM_CALL_STOP (SIGTRAP | 0x80)
/* A program that starts threads all the time would otherwise never be finished with. */
#define MAX_ATTACH_PASSES 8

/* The two threads take turns until the target runs. */
typedef enum { STARTING, HOLDING, TOLD_TO_GO, RUNNING } Phase;

typedef struct {
  guint32 pid;
  gboolean has_mapped_code; /* and has not closed its file yet */
} Task;

struct FwTracer {
  FwLaunch *launch; /* or NULL */
  guint32 pid;
  FwTraceHooks hooks;
  GHashTable *tasks; /* by tid */
  GError *error;

  pthread_t thread;
  GMutex lock;
  GCond changed;
  Phase phase;
  gboolean is_abandoned;
};

static void
enter_phase(FwTracer *tracer, Phase phase)
{
  g_mutex_lock(&tracer->lock);
  tracer->phase = phase;
  g_cond_broadcast(&tracer->changed);
  g_mutex_unlock(&tracer->lock);
}

static void
await_phase(FwTracer *tracer, Phase phase)
{
  g_mutex_lock(&tracer->lock);
  while (tracer->phase < phase)
    g_cond_wait(&tracer->changed, &tracer->lock);
  g_mutex_unlock(&tracer->lock);
}

/* Stops */

static Task *
find_task(FwTracer *tracer, int tid)
{
  Task *task = g_hash_table_lookup(tracer->tasks, GINT_TO_POINTER(tid));

  if (!task) {
    fw_autofd int fd = fw_task_open(tid);

    task = g_new0(Task, 1);
    task->pid = fw_task_process(fd);
    g_hash_table_insert(tracer->tasks, GINT_TO_POINTER(tid), task);
  }
  return task;
}

static void
resume(FwTracer *tracer, int tid, long signal)
{
  switch (tracer->hooks.choose_mode(find_task(tracer, tid)->pid, tracer->hooks.data)) {
  case FW_TRACE_NOT:
    ptrace(PTRACE_DETACH, tid, NULL, signal);
    g_hash_table_remove(tracer->tasks, GINT_TO_POINTER(tid));
    break;
  case FW_TRACE_EVENTS:
    ptrace(PTRACE_CONT, tid, NULL, signal);
    break;
  case FW_TRACE_LOADING:
    ptrace(PTRACE_SYSCALL, tid, NULL, signal);
    break;
  }
}

static void
tell(FwTracer *tracer, FwTraced what, int tid)
{
  tracer->hooks.observe(what, find_task(tracer, tid)->pid, tracer->hooks.data);
}

/* The dynamic loader closes a library's file when it has mapped and cleared all of it, and protects
 * a part of it once it has filled in its addresses. A breakpoint in the loader would be more
 * direct, but would kill the program if this process died meanwhile. */
static void
examine_system_call(FwTracer *tracer, int tid)
{
  struct __ptrace_syscall_info call = {0};
  Task *task = find_task(tracer, tid);

  ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof call, &call);
  if (call.op != PTRACE_SYSCALL_INFO_ENTRY)
    return;
  if (call.entry.nr == SYS_mmap && (call.entry.args[2] & PROT_EXEC) &&
      !(call.entry.args[3] & MAP_ANONYMOUS)) {
    task->has_mapped_code = TRUE;
  } else if (call.entry.nr == SYS_close && task->has_mapped_code) {
    task->has_mapped_code = FALSE;
    tell(tracer, FW_TRACED_LIBRARY, tid);
  } else if (call.entry.nr == SYS_mprotect && call.entry.args[2] == PROT_READ) {
    tell(tracer, FW_TRACED_RELOCATION, tid);
  }
}

static void
handle_stop(FwTracer *tracer, int tid, int status)
{
  int event = status >> 8, signal = status & 0xff;

  if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
    /* Job control has stopped it, and it stays so. */
    ptrace(PTRACE_LISTEN, tid, NULL, NULL);
    return;
  }
  if (event == PTRACE_EVENT_EXEC) {
    /* After an exec by another thread than the first, the kernel obeys only once this stop has been
     * taken. It has no signal that could be lost. */
    waitpid(tid, NULL, __WALL | WNOHANG);
    tell(tracer, FW_TRACED_PROGRAM, tid);
  } else if (event == PTRACE_EVENT_STOP) {
    tell(tracer, FW_TRACED_THREAD, tid);
  } else if (signal == SYSTEM_CALL_STOP) {
    examine_system_call(tracer, tid);
  } else if (signal == SIGURG || signal == SIGWINCH || signal == SIGCHLD) {
    tell(tracer, FW_TRACED_SIGNAL, tid);
  }
  resume(tracer, tid, event == 0 && signal != SYSTEM_CALL_STOP ? signal : 0);
}

static void
follow(FwTracer *tracer)
{
  while (TRUE) {
    siginfo_t stop = {0};
    int result;

    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    result = TEMP_FAILURE_RETRY(
        waitid(P_ALL, 0, &stop, WEXITED | WSTOPPED | WNOWAIT | __WALL | __WNOTHREAD));
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    if (result != 0)
      return;
    if (stop.si_code == CLD_TRAPPED) {
      handle_stop(tracer, stop.si_pid, stop.si_status);
      continue;
    }
    /* The command's own end is for its launch to take, and ends the recording. */
    if (tracer->launch && stop.si_pid == tracer->launch->pid)
      return;
    waitpid(stop.si_pid, NULL, __WALL);
    g_hash_table_remove(tracer->tasks, GINT_TO_POINTER(stop.si_pid));
  }
}

/* The start */

static gboolean
load_command(FwLaunch *launch, GError **error)
{
  siginfo_t stop = {0};

  if (ptrace(PTRACE_SEIZE, launch->pid, NULL, PTRACE_O_EXITKILL | PTRACE_O_TRACEEXEC) != 0)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("“%s” cannot be stopped at its start to find its names: %s. Lower "
                     "kernel.yama.ptrace_scope to 1, or start it yourself and record it with -p."),
                   launch->path, g_strerror(errno));
  if (!fw_launch_release(launch, error))
    return FALSE;
  launch->is_traced = TRUE;
  TEMP_FAILURE_RETRY(waitid(P_PID, launch->pid, &stop, WEXITED | WSTOPPED | WNOWAIT));
  if (stop.si_code != CLD_TRAPPED || !fw_run_loader(launch->pid))
    return fw_fail(error, FW_ERROR_TARGET,
                   _("“%s” ended while its libraries were being loaded. Check that it runs from a "
                     "shell."),
                   launch->path);
  return TRUE;
}

/* A thread that has ended refuses, and so does one that a traced thread has started. */
static gboolean
attach_threads(FwTracer *tracer, GError **error)
{
  fw_autofd int fd = fw_task_open(tracer->pid);
  gboolean has_new = TRUE;
  int reason = ESRCH;

  for (guint pass = 0; has_new && pass < MAX_ATTACH_PASSES; pass++) {
    g_autoptr(GArray) tids = fw_thread_ids(fd);

    has_new = FALSE;
    for (guint i = 0; i < tids->len; i++) {
      int tid = (int)g_array_index(tids, guint32, i);

      if (ptrace(PTRACE_SEIZE, tid, NULL, OPTIONS) == 0)
        has_new = find_task(tracer, tid) != NULL;
      else
        reason = errno;
    }
  }
  if (g_hash_table_size(tracer->tasks) > 0)
    return TRUE;
  return fw_fail(error, FW_ERROR_TARGET,
                 _("Process %u cannot be traced, which this watchpoint needs: %s. Detach any "
                   "debugger, use sudo, or start the program as the recording’s command."),
                 tracer->pid, g_strerror(reason));
}

static void
let_go(FwTracer *tracer)
{
  g_autoptr(GList) tids = g_hash_table_get_keys(tracer->tasks);

  if (tracer->launch) {
    ptrace(PTRACE_SETOPTIONS, tracer->pid, NULL, OPTIONS);
    if (tracer->hooks.observe)
      resume(tracer, (int)tracer->pid, 0);
    else
      ptrace(PTRACE_DETACH, tracer->pid, NULL, NULL);
  } else if (tracer->hooks.observe &&
             tracer->hooks.choose_mode(tracer->pid, tracer->hooks.data) == FW_TRACE_LOADING) {
    /* A thread shows its system calls only after it has stopped once. */
    for (GList *link = tids; link; link = link->next)
      ptrace(PTRACE_INTERRUPT, GPOINTER_TO_INT(link->data), NULL, NULL);
  }
}

static void *
run(void *data)
{
  FwTracer *tracer = data;

  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
  if (tracer->launch)
    load_command(tracer->launch, &tracer->error);
  else
    attach_threads(tracer, &tracer->error);
  enter_phase(tracer, HOLDING);
  await_phase(tracer, TOLD_TO_GO);
  if (!tracer->is_abandoned)
    let_go(tracer);
  enter_phase(tracer, RUNNING);
  if (tracer->hooks.observe)
    follow(tracer);
  return NULL;
}

static FwTracer *
start(FwLaunch *launch, guint32 pid, GError **error)
{
  FwTracer *tracer = g_new0(FwTracer, 1);

  tracer->launch = launch;
  tracer->pid = pid;
  tracer->tasks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_mutex_init(&tracer->lock);
  g_cond_init(&tracer->changed);
  if (pthread_create(&tracer->thread, NULL, run, tracer) != 0)
    g_error("A thread cannot be started.");
  await_phase(tracer, HOLDING);
  if (!tracer->error)
    return tracer;
  g_propagate_error(error, g_steal_pointer(&tracer->error));
  fw_tracer_free(tracer);
  return NULL;
}

FwTracer *
fw_tracer_load(FwLaunch *launch, GError **error)
{
  return start(launch, launch->pid, error);
}

FwTracer *
fw_tracer_attach(guint32 pid, GError **error)
{
  return start(NULL, pid, error);
}

void
fw_tracer_go(FwTracer *tracer, const FwTraceHooks *hooks)
{
  if (hooks)
    tracer->hooks = *hooks;
  if (tracer->launch)
    tracer->launch->is_traced = FALSE;
  enter_phase(tracer, TOLD_TO_GO);
  await_phase(tracer, RUNNING);
}

void
fw_tracer_free(FwTracer *tracer)
{
  if (tracer->phase == HOLDING) {
    tracer->is_abandoned = TRUE;
    enter_phase(tracer, TOLD_TO_GO);
  }
  pthread_cancel(tracer->thread);
  pthread_join(tracer->thread, NULL);
  g_hash_table_unref(tracer->tasks);
  g_cond_clear(&tracer->changed);
  g_mutex_clear(&tracer->lock);
  g_free(tracer);
}
