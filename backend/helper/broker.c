#include "helper/broker.h"

#include "protocol/channel.h"
#include "protocol/grant.h"
#include "system/processes.h"

#include <fcntl.h>

typedef struct {
  FwOpenKind kind;
  int task_fd;
  guint64 start, end;
  int fd;
} Errand;

static gpointer
open_file(gpointer data)
{
  Errand *errand = data;
  g_autofree char *mapping = g_strdup_printf(
      "map_files/%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x", errand->start, errand->end);

  if (errand->kind == FW_OPEN_KALLSYMS)
    errand->fd = open("/proc/kallsyms", O_RDONLY | O_CLOEXEC);
  else if (errand->kind == FW_OPEN_MAPS)
    errand->fd = openat(errand->task_fd, "maps", O_RDONLY | O_CLOEXEC);
  else
    errand->fd = openat(errand->task_fd, errand->kind == FW_OPEN_ROOT ? "root" : mapping,
                        O_PATH | O_CLOEXEC);
  return NULL;
}

static int
serve(Errand *errand, FwGrant grant, const FwCaller *caller)
{
  fw_autofd int handle = -1;

  if (grant == FW_GRANT_OWN && errand->kind == FW_OPEN_KALLSYMS)
    return -1;
  if (grant == FW_GRANT_ALL || caller->uid == 0) {
    open_file(errand);
    if (errand->kind != FW_OPEN_MAPPED_FILE)
      return errand->fd;
    handle = errand->fd;
    return fw_reopen_regular(handle);
  }
  if (errand->kind != FW_OPEN_MAPPED_FILE || grant == FW_GRANT_NONE) {
    fw_caller_run(caller, open_file, errand);
    return errand->fd;
  }
  /* Only root can follow map_files. The handle opens nothing by itself: the recorder needs the
   * caller's own right to read the file. The check comes last, so that no exec can follow it. */
  open_file(errand);
  handle = errand->fd;
  return handle >= 0 && fw_caller_may_trace(caller, errand->task_fd) ? fw_steal_fd(&handle) : -1;
}

/* Whether @task_fd is in the process @root_fd, or one that descends from it. */
static gboolean
is_in_family(int task_fd, int root_fd)
{
  guint32 pid = fw_task_process(task_fd);
  FwTaskStat root, stat;

  while (pid && fw_task_stat(root_fd, &root)) {
    fw_autofd int fd = fw_task_open(pid);

    if (pid == root.pid)
      return TRUE;
    pid = fw_task_stat(fd, &stat) ? stat.parent : 0;
  }
  return FALSE;
}

/* @root_fd is NULL if any process may be a target. */
static gboolean
answer(GSocket *recorder, FwGrant grant, const FwCaller *caller, const int *root_fd)
{
  g_autoptr(GVariant) question = fw_channel_receive(recorder, FW_MESSAGE_OPEN, NULL);
  g_autoptr(GUnixFDList) fds = g_unix_fd_list_new();
  fw_autofd int task_fd = -1, fd = -1;
  Errand errand = {.fd = -1};
  guint32 pid;

  if (!question)
    return FALSE;
  g_variant_get(question, FW_MESSAGE_OPEN, &errand.kind, &pid, &errand.start, &errand.end);
  errand.task_fd = task_fd = fw_task_open(pid);
  /* Outside the target, such as for a daemon that left it, only the caller's own rights count. */
  if (errand.kind != FW_OPEN_KALLSYMS && root_fd && !is_in_family(task_fd, *root_fd))
    grant = FW_GRANT_NONE;
  if (errand.kind <= FW_OPEN_ROOT && fw_task_process(task_fd) != (guint32)getpid() &&
      (fd = serve(&errand, grant, caller)) >= 0)
    g_unix_fd_list_append(fds, fd, NULL);
  return fw_channel_send(recorder, g_variant_new_boolean(fd >= 0), fds);
}

int
fw_broker_run(void)
{
  g_autoptr(GSocket) recorder = g_socket_new_from_fd(STDIN_FILENO, NULL);
  /* The helper wrote this before the recorder existed. */
  g_autoptr(GVariant) start =
      recorder ? fw_channel_receive(recorder, FW_MESSAGE_START, NULL) : NULL;
  g_autoptr(GVariant) who = NULL;
  g_autoptr(FwCaller) caller = NULL;
  g_autoptr(GVariant) target = NULL;
  fw_autofd int root = -1;
  guint32 grant, pid = 0;
  gboolean has_root;

  if (!start)
    return 2;
  setsid();
  g_variant_get(start, FW_MESSAGE_START_FORMAT, &grant, &who, &target);
  has_root = g_variant_lookup(target, "pid", "u", &pid);
  root = fw_task_open(pid);
  caller = fw_caller_read(who);
  while (answer(recorder, grant, caller, has_root ? &root : NULL))
    continue;
  return 0;
}
