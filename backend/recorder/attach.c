#include "recorder/attach.h"

#include "system/cgroups.h"
#include "system/processes.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

/* Threads that start during a pass may have inherited nothing, so the next one looks for them. */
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

  return length == other_length && (length == 0 || memcmp(vector, other, length) == 0);
}

static gboolean
attach_threads(Attacher *attacher, int process_fd, GError **error)
{
  FwCapture *capture = attacher->attachment->capture;
  g_autoptr(GArray) tids = fw_thread_ids(process_fd);
  gboolean is_watched = runs_same_program(attacher->attachment->task_fd, process_fd);

  for (guint i = 0; i < tids->len; i++) {
    int tid = (int)g_array_index(tids, guint32, i);
    fw_autofd int thread_fd = fw_thread_open(process_fd, tid);

    if (thread_fd < 0 || !g_hash_table_add(attacher->threads, GINT_TO_POINTER(tid)))
      continue;
    fw_capture_mark(capture, FW_MARK_THREAD);
    /* Any thread can map code for the one that is sampled, so all are tracked. */
    if (!fw_capture_track(capture, tid, error) ||
        (attacher->request->target != FW_TARGET_THREAD &&
         !fw_capture_sample(capture, tid, is_watched, error)))
      return FALSE;
    /* If it has ended, its number may have been another user's meanwhile. */
    if (attacher->limit && faccessat(thread_fd, "stat", F_OK, 0) != 0)
      fw_capture_undo(capture, FW_MARK_THREAD);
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
  if (attacher->limit && !fw_caller_may_trace(attacher->limit, fd)) {
    attachment->n_skipped += is_new;
    return TRUE;
  }
  fw_capture_mark(attachment->capture, FW_MARK_PROCESS);
  if (!attach_threads(attacher, fd, error))
    return FALSE;
  /* From here on, the kernel detaches the events if it executes a setuid program. It may have done
   * so just before, and if it has ended, passed the events on to a child. */
  if (attacher->limit && !fw_caller_may_trace(attacher->limit, fd))
    fw_capture_undo(attachment->capture, FW_MARK_PROCESS);
  else if (is_new)
    g_array_append_val(attachment->processes, pid);
  return TRUE;
}

/* @root first, then its descendants, without the recorder and what started it. */
static GArray *
family_of(guint32 root)
{
  g_autoptr(GHashTable) children =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free);
  g_autoptr(GArray) pids = fw_process_ids();
  GArray *family = g_array_new(FALSE, FALSE, sizeof(guint32));

  for (guint i = 0; i < pids->len; i++) {
    fw_autofd int fd = fw_task_open(g_array_index(pids, guint32, i));
    gpointer siblings = NULL;
    FwTaskStat stat;

    if (!fw_task_stat(fd, &stat) || stat.pid == (guint32)getppid() || stat.pid == root)
      continue;
    g_hash_table_steal_extended(children, GUINT_TO_POINTER(stat.parent), NULL, &siblings);
    g_hash_table_insert(children, GUINT_TO_POINTER(stat.parent),
                        g_slist_prepend(siblings, GUINT_TO_POINTER(stat.pid)));
  }
  g_array_append_val(family, root);
  for (guint i = 0; i < family->len; i++)
    for (GSList *child =
             g_hash_table_lookup(children, GUINT_TO_POINTER(g_array_index(family, guint32, i)));
         child; child = child->next)
      g_array_append_vals(family, &(guint32){GPOINTER_TO_UINT(child->data)}, 1);
  return family;
}

static gboolean
attach_family(Attacher *attacher, guint32 root, GError **error)
{
  for (guint pass = 0; pass < MAX_PASSES; pass++) {
    g_autoptr(GArray) family = family_of(root);
    guint before = g_hash_table_size(attacher->threads);

    for (guint i = 0; i < family->len; i++)
      if (!attach_process(attacher, g_array_index(family, guint32, i), error))
        return FALSE;
    if (g_hash_table_size(attacher->threads) == before)
      break;
    if (pass > 0)
      fw_capture_expect_doubles(attacher->attachment->capture);
  }
  return TRUE;
}

static gboolean
attach_task(FwAttachment *attachment, const FwRequest *request, const FwCaller *limit,
            GError **error)
{
  g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
  Attacher attacher = {attachment, request, limit, threads, processes};
  guint32 pid = fw_task_process(attachment->task_fd);
  fw_autofd int same_task = -1;
  FwTaskStat stat = {0};

  attachment->processes = g_array_new(FALSE, FALSE, sizeof(guint32));
  if (request->target == FW_TARGET_THREAD && fw_task_stat(attachment->task_fd, &stat) &&
      !fw_capture_sample(attachment->capture, (int)stat.pid, TRUE, error))
    return FALSE;
  if (pid && !(request->target == FW_TARGET_PROCESS ? attach_family(&attacher, pid, error)
                                                    : attach_process(&attacher, pid, error)))
    return FALSE;
  if (pid && request->allocator.least_bytes &&
      !fw_capture_follow_allocations(attachment->capture, &request->allocator, (int)pid,
                                     attachment->task_fd, error))
    return FALSE;
  /* Events are opened by number, so the number must have been this task's all along. */
  if ((same_task = fw_request_open_task(request, error)) < 0)
    return FALSE;
  return !limit || !fw_request_exceeds_own(request, limit, same_task) ||
         fw_fail(error, FW_ERROR_DENIED,
                 _("The process is another user’s, or is protected. Record it through the helper, "
                   "as an administrator."));
}

static gboolean
attach_cgroup(FwCapture *capture, const char *name, GError **error)
{
  struct open_how how = {.flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC,
                         .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV};
  gboolean is_unified;
  g_autofree char *mount = fw_cgroups_mount(&is_unified);
  fw_autofd int root = mount ? open(mount, O_PATH | O_CLOEXEC) : -1;
  const char *path = mount && g_str_has_prefix(name, mount) ? name + strlen(mount) : name;
  fw_autofd int folder = (int)syscall(SYS_openat2, root, *path ? path : "/", &how, sizeof how);

  if (folder < 0)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("There is no control group “%s”. Give a path as /proc/PID/cgroup shows it."),
                   name);
  return fw_capture_sample_cgroup(capture, folder, error);
}

static gboolean
attach(FwAttachment *attachment, FwRequest *request, FwGrant grant, const FwCaller *caller,
       GError **error)
{
  FwCaptureOptions options = {
      .is_privileged = grant != FW_GRANT_NONE,
      .own_only = grant == FW_GRANT_OWN,
      .uid = caller->uid,
      .gid = caller->gid,
      .per_task = fw_request_has_task(request),
      .inherit = request->target != FW_TARGET_THREAD,
      .on_exec = request->target == FW_TARGET_COMMAND && !request->is_loaded,
      .cpus = request->cpus,
      .call_graph = request->call_graph,
      .stack_bytes = request->stack_bytes,
      .fields = request->fields,
  };
  const char *excess;

  if (options.per_task && (attachment->task_fd = fw_request_open_task(request, error)) < 0)
    return FALSE;
  if (grant == FW_GRANT_OWN &&
      (excess = fw_request_exceeds_own(request, caller, attachment->task_fd)))
    return fw_fail(error, FW_ERROR_DENIED, _("Recording %s was not authorised. Ask for it again."),
                   excess);
  if (!(attachment->capture = fw_capture_new(request->events, &options, error)))
    return FALSE;
  if (options.per_task)
    return attach_task(attachment, request, grant == FW_GRANT_OWN ? caller : NULL, error);
  /* A process brings its code along when it moves into a group, so all are tracked. */
  return fw_capture_track(attachment->capture, FW_EVERY_THREAD, error) &&
         (request->cgroup ? attach_cgroup(attachment->capture, request->cgroup, error)
                          : fw_capture_sample(attachment->capture, FW_EVERY_THREAD, TRUE, error));
}

FwAttachment *
fw_attach(FwRequest *request, FwGrant grant, const FwCaller *caller, GError **error)
{
  g_autoptr(FwAttachment) attachment = g_new0(FwAttachment, 1);

  attachment->task_fd = -1;
  return attach(attachment, request, grant, caller, error) ? g_steal_pointer(&attachment) : NULL;
}

void
fw_attachment_free(FwAttachment *attachment)
{
  g_clear_pointer(&attachment->capture, fw_capture_free);
  g_clear_pointer(&attachment->processes, g_array_unref);
  fw_close(&attachment->task_fd);
  g_free(attachment);
}
