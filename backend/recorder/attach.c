/* Attaching to a process that keeps running meanwhile, without recording anyone else's.
 *
 * perf opens an event by a thread's number, and a number can pass to another user's thread at any
 * moment. A descriptor of the thread's folder in /proc cannot: it stays tied to that thread, and
 * fails once the thread has ended. A process can also gain privileges, by executing a setuid
 * program. The kernel then detaches the events that it has, but not those that are opened
 * afterwards.
 *
 * So when the caller's rights limit the recording, each step is checked again after it is made. The
 * counters of a thread are closed if that thread has ended, and those of a process if the caller
 * may no longer trace it. At the end, the whole request is checked against the grant a second time.
 *
 * A new thread inherits the events of the thread that starts it, but one that starts from a thread
 * which is not attached yet inherits nothing. So the family is listed again until a pass finds no
 * new thread. A thread from a later pass may then have two sets of counters, which the capture
 * sorts out.
 */
#include "recorder/attach.h"

#include "system/cgroups.h"
#include "system/processes.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

/* A program that starts threads all the time would otherwise never be finished with. */
#define MAX_PASSES 8

typedef struct {
  FwAttachment *attachment;
  const FwRequest *request;
  const FwCaller *limit; /* whose rights bound the recording; NULL for nobody's */
  GHashTable *threads;   /* attached */
  GHashTable *processes; /* attached or skipped */
} Attacher;

/* A child that has not executed anything still has the vector that its parent started with. */
static gboolean
runs_same_program(int task_fd, int other_fd)
{
  gsize length = 0, other_length = 0;
  g_autofree char *vector = fw_task_read(task_fd, "auxv", &length);
  g_autofree char *other = fw_task_read(other_fd, "auxv", &other_length);

  if (length != other_length)
    return FALSE;
  return length == 0 || memcmp(vector, other, length) == 0;
}

static gboolean
thread_exists(int thread_fd)
{
  return faccessat(thread_fd, "stat", F_OK, 0) == 0;
}

static gboolean
may_record(const Attacher *attacher, int process_fd)
{
  return !attacher->limit || fw_caller_may_trace(attacher->limit, process_fd);
}

/* A thread that has inherited the watchpoints has no debug registers for a second set. */
static gboolean
sample_thread(Attacher *attacher, int tid, gboolean is_watched, GError **error)
{
  FwCapture *capture = attacher->attachment->capture;

  if (fw_capture_sample(capture, tid, is_watched, error))
    return TRUE;
  if (errno != ENOSPC || g_hash_table_size(attacher->threads) == 1)
    return FALSE;
  g_clear_error(error);
  fw_capture_undo(capture, FW_MARK_THREAD);
  return TRUE;
}

static gboolean
attach_thread(Attacher *attacher, int process_fd, int tid, gboolean is_watched, GError **error)
{
  FwCapture *capture = attacher->attachment->capture;
  fw_autofd int thread_fd = fw_thread_open(process_fd, tid);
  gboolean is_new;

  if (thread_fd < 0)
    return TRUE;
  is_new = g_hash_table_add(attacher->threads, GINT_TO_POINTER(tid));
  if (!is_new)
    return TRUE;

  fw_capture_mark(capture, FW_MARK_THREAD);
  /* Even if only one thread is sampled, any other can map code for it. So all are tracked. */
  if (!fw_capture_track(capture, tid, error))
    return FALSE;
  if (attacher->request->target != FW_TARGET_THREAD &&
      !sample_thread(attacher, tid, is_watched, error))
    return FALSE;
  /* If it has ended, its number may have been another user's meanwhile. */
  if (attacher->limit && !thread_exists(thread_fd))
    fw_capture_undo(capture, FW_MARK_THREAD);
  return TRUE;
}

static gboolean
attach_threads(Attacher *attacher, int process_fd, GError **error)
{
  g_autoptr(GArray) tids = fw_thread_ids(process_fd);
  gboolean is_watched = runs_same_program(attacher->attachment->task_fd, process_fd);

  for (guint i = 0; i < tids->len; i++) {
    int tid = (int)g_array_index(tids, guint32, i);

    if (!attach_thread(attacher, process_fd, tid, is_watched, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
attach_process(Attacher *attacher, guint32 pid, GError **error)
{
  FwAttachment *attachment = attacher->attachment;
  gboolean is_new = g_hash_table_add(attacher->processes, GUINT_TO_POINTER(pid));
  fw_autofd int fd = fw_task_open(pid);
  FwTaskStat stat;

  if (!fw_task_stat(fd, &stat) || stat.has_ended)
    return TRUE;
  if (!may_record(attacher, fd)) {
    if (is_new)
      attachment->n_skipped++;
    return TRUE;
  }
  fw_capture_mark(attachment->capture, FW_MARK_PROCESS);
  if (!attach_threads(attacher, fd, error))
    return FALSE;
  /* It may have executed a setuid program just before its events were opened. If it has ended
   * since, it may have passed them on to a child. */
  if (!may_record(attacher, fd))
    fw_capture_undo(attachment->capture, FW_MARK_PROCESS);
  else if (is_new)
    g_array_append_val(attachment->processes, pid);
  return TRUE;
}

/* Maps each process to a GSList of its children. The helper is nobody's child here, which keeps it
 * and the recorder out of every family. Neither is @root, so that no walk comes back to it. */
static GHashTable *
list_children(guint32 root)
{
  GHashTable *children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free);
  g_autoptr(GArray) pids = fw_process_ids();
  guint32 helper = getppid();

  for (guint i = 0; i < pids->len; i++) {
    fw_autofd int fd = fw_task_open(g_array_index(pids, guint32, i));
    gpointer siblings = NULL;
    FwTaskStat stat;

    if (!fw_task_stat(fd, &stat) || stat.pid == helper || stat.pid == root)
      continue;
    g_hash_table_steal_extended(children, GUINT_TO_POINTER(stat.parent), NULL, &siblings);
    siblings = g_slist_prepend(siblings, GUINT_TO_POINTER(stat.pid));
    g_hash_table_insert(children, GUINT_TO_POINTER(stat.parent), siblings);
  }
  return children;
}

/* @root, and then its descendants, breadth first. */
static GArray *
list_family(guint32 root)
{
  g_autoptr(GHashTable) children = list_children(root);
  GArray *family = g_array_new(FALSE, FALSE, sizeof(guint32));

  g_array_append_val(family, root);
  for (guint i = 0; i < family->len; i++) {
    guint32 parent = g_array_index(family, guint32, i);
    GSList *first = g_hash_table_lookup(children, GUINT_TO_POINTER(parent));

    for (GSList *link = first; link; link = link->next) {
      guint32 child = GPOINTER_TO_UINT(link->data);

      g_array_append_val(family, child);
    }
  }
  return family;
}

static gboolean
attach_family(Attacher *attacher, guint32 root, GError **error)
{
  for (guint pass = 0; pass < MAX_PASSES; pass++) {
    g_autoptr(GArray) family = list_family(root);
    guint n_threads_before = g_hash_table_size(attacher->threads);

    for (guint i = 0; i < family->len; i++)
      if (!attach_process(attacher, g_array_index(family, guint32, i), error))
        return FALSE;
    if (g_hash_table_size(attacher->threads) == n_threads_before)
      break;
    if (pass > 0)
      fw_capture_expect_duplicates(attacher->attachment->capture);
  }
  return TRUE;
}

/* If the target has ended, this attaches nothing, and the check after it fails. */
static gboolean
attach_target(Attacher *attacher, GError **error)
{
  FwAttachment *attachment = attacher->attachment;
  FwTargetKind target = attacher->request->target;
  guint32 pid = fw_task_process(attachment->task_fd);
  gboolean is_attached;
  FwTaskStat thread;

  if (target == FW_TARGET_THREAD && fw_task_stat(attachment->task_fd, &thread)) {
    if (!fw_capture_sample(attachment->capture, (int)thread.pid, TRUE, error))
      return FALSE;
  }
  if (pid == 0)
    return TRUE;
  if (target == FW_TARGET_PROCESS)
    is_attached = attach_family(attacher, pid, error);
  else
    is_attached = attach_process(attacher, pid, error);
  if (!is_attached)
    return FALSE;
  return fw_capture_attach_probes(attachment->capture, (int)pid, attachment->task_fd, error);
}

/* Events are opened by number, so the number must have been this task's all along. */
static gboolean
check_target_again(const FwRequest *request, const FwCaller *limit, GError **error)
{
  fw_autofd int task_fd = fw_request_open_task(request, error);

  if (task_fd < 0)
    return FALSE;
  if (limit && fw_request_exceeds_own(request, limit, task_fd))
    return fw_fail(error, FW_ERROR_DENIED,
                   _("The process is another user’s, or is protected. Record it through the "
                     "helper, as an administrator."));
  return TRUE;
}

static gboolean
attach_task(FwAttachment *attachment, const FwRequest *request, const FwCaller *limit,
            GError **error)
{
  g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
  Attacher attacher = {
      .attachment = attachment,
      .request = request,
      .limit = limit,
      .threads = threads,
      .processes = processes,
  };

  attachment->processes = g_array_new(FALSE, FALSE, sizeof(guint32));
  if (!attach_target(&attacher, error))
    return FALSE;
  return check_target_again(request, limit, error);
}

/* @name is the caller's, with or without the mount point. It cannot lead out of that mount. */
static int
open_cgroup(const char *name)
{
  struct open_how how = {
      .flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC,
      .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV,
  };
  gboolean is_unified;
  g_autofree char *mount = fw_cgroups_mount(&is_unified);
  fw_autofd int root = -1;
  const char *path = name;

  if (!mount)
    return -1;
  root = open(mount, O_PATH | O_CLOEXEC);
  if (g_str_has_prefix(path, mount))
    path += strlen(mount);
  if (*path == '\0')
    path = "/";
  return (int)syscall(SYS_openat2, root, path, &how, sizeof how);
}

/* For the whole machine, or for the control group @cgroup. */
static gboolean
attach_cpus(FwCapture *capture, const char *cgroup, GError **error)
{
  fw_autofd int folder = -1;

  /* A process brings its code along when it moves into a group, so all are tracked. */
  if (!fw_capture_track(capture, FW_EVERY_THREAD, error))
    return FALSE;
  if (!cgroup)
    return fw_capture_sample(capture, FW_EVERY_THREAD, TRUE, error);
  folder = open_cgroup(cgroup);
  if (folder < 0)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("There is no control group “%s”. Give a path as /proc/PID/cgroup shows it."),
                   cgroup);
  return fw_capture_sample_cgroup(capture, folder, error);
}

static FwCaptureOptions
capture_options(const FwRequest *request, FwGrant grant, const FwCaller *caller)
{
  FwCaptureOptions options = {
      .is_privileged = grant != FW_GRANT_NONE,
      .own_only = grant == FW_GRANT_OWN,
      .uid = caller->uid,
      .gid = caller->gid,
      .per_task = fw_request_has_task(request),
      .per_cgroup = request->target == FW_TARGET_CGROUP,
      .inherit = request->target != FW_TARGET_THREAD,
      .on_exec = request->target == FW_TARGET_COMMAND && !request->is_loaded,
      .probes_arguments = grant != FW_GRANT_NONE && !request->omits_arguments,
      .cpus = request->cpus,
      .call_graph = request->call_graph,
      .stack_bytes = request->stack_bytes,
      .fields = request->fields,
      .steering_fd = request->steering_fd,
  };

  if (fw_request_is_preloaded(request))
    options.preloading = (FwPreloading){
        .is_used = TRUE,
        .memory_fd = request->heap_memory_fd,
        .least_bytes = request->allocator.least_bytes,
        .mean_bytes = request->allocator.mean_bytes,
        .with_free_stacks = fw_request_sees_freed_blocks(request),
    };
  else
    options.allocator = request->allocator;
  return options;
}

static guint
count_threads_of(int task_fd)
{
  g_autoptr(GArray) tids = fw_thread_ids(task_fd);

  return tids->len;
}

/* About how many threads the target has. @task_fd is -1 if it is not a process or a thread. */
static guint
count_threads(FwTargetKind target, int task_fd)
{
  g_autoptr(GArray) family = NULL;
  guint count = 0;
  guint32 root;

  if (task_fd < 0)
    return fw_count_all_threads();
  root = fw_task_process(task_fd);
  if (target != FW_TARGET_PROCESS || root == 0)
    return count_threads_of(task_fd);
  family = list_family(root);
  for (guint i = 0; i < family->len; i++) {
    fw_autofd int fd = fw_task_open(g_array_index(family, guint32, i));

    count += count_threads_of(fd);
  }
  return count;
}

/* Only for a clear message. Without privileges, it is the kernel that decides. */
static gboolean
is_anothers(int task_fd, const FwCaller *caller)
{
  fw_autofd int maps_fd = openat(task_fd, "maps", O_RDONLY | O_CLOEXEC);

  return maps_fd < 0 && errno == EACCES && !fw_caller_may_trace(caller, task_fd);
}

static gboolean
attach(FwAttachment *attachment, FwRequest *request, FwGrant grant, const FwCaller *caller,
       GError **error)
{
  FwCaptureOptions options = capture_options(request, grant, caller);
  const FwCaller *limit = grant == FW_GRANT_OWN ? caller : NULL;

  if (options.per_task) {
    attachment->task_fd = fw_request_open_task(request, error);
    if (attachment->task_fd < 0)
      return FALSE;
  }
  if (options.per_task && grant == FW_GRANT_NONE && is_anothers(attachment->task_fd, caller))
    return fw_fail(error, FW_ERROR_DENIED,
                   _("The process is another user’s, or is protected. Record it through the "
                     "helper, as an administrator."));
  if (limit) {
    const char *excess;

    fw_request_narrow_to_own(request);
    excess = fw_request_exceeds_own(request, limit, attachment->task_fd);
    if (excess)
      return fw_fail(error, FW_ERROR_DENIED,
                     _("Recording %s was not authorised. Ask for it again."), excess);
  }
  options.n_threads = count_threads(request->target, attachment->task_fd);
  attachment->capture = fw_capture_new(request->events, &options, error);
  if (!attachment->capture)
    return FALSE;
  if (options.per_task)
    return attach_task(attachment, request, limit, error);
  return attach_cpus(attachment->capture, request->cgroup, error);
}

FwAttachment *
fw_attach(FwRequest *request, FwGrant grant, const FwCaller *caller, GError **error)
{
  g_autoptr(FwAttachment) attachment = g_new0(FwAttachment, 1);

  attachment->task_fd = -1;
  if (!attach(attachment, request, grant, caller, error))
    return NULL;
  return g_steal_pointer(&attachment);
}

void
fw_attachment_free(FwAttachment *attachment)
{
  g_clear_pointer(&attachment->capture, fw_capture_free);
  g_clear_pointer(&attachment->processes, g_array_unref);
  fw_close(&attachment->task_fd);
  g_free(attachment);
}
