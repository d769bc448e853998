#include "helper/broker.h"

#include "protocol/channel.h"
#include "protocol/grant.h"
#include "system/processes.h"

#include <elf.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <sys/syscall.h>

#define EXIT_USAGE 2

/* What a broker is told when it starts. */
typedef struct {
  FwGrant grant;
  FwCaller *caller;
  gboolean has_target; /* otherwise the recording may take in any process */
  int target_fd;       /* the target's folder in /proc, or -1 if it had ended */
} Broker;

/* A file that the recorder asks for. The recorder is untrusted, so any member may be made up. */
typedef struct {
  guint32 kind; /* FwOpenKind */
  int task_fd;
  guint64 start, end; /* of the mapping, for FW_OPEN_MAPPED_FILE */
  const char *path;   /* for FW_OPEN_BINARY and FW_OPEN_JIT_MAP */
} WantedFile;

/* Opens @file with the rights of the calling thread. A root folder or a mapped file is opened with
 * O_PATH, which gives a handle that cannot be read. */
static int
open_file(const WantedFile *file)
{
  g_autofree char *mapping = NULL;

  switch (file->kind) {
  case FW_OPEN_KALLSYMS:
    return open("/proc/kallsyms", O_RDONLY | O_CLOEXEC);
  case FW_OPEN_MAPS:
    return openat(file->task_fd, "maps", O_RDONLY | O_CLOEXEC);
  case FW_OPEN_ROOT:
    return openat(file->task_fd, "root", O_PATH | O_CLOEXEC);
  case FW_OPEN_MAPPED_FILE:
    mapping = g_strdup_printf("map_files/%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x",
                              file->start, file->end);
    return openat(file->task_fd, mapping, O_PATH | O_CLOEXEC);
  default:
    return -1;
  }
}

/* A readable descriptor for @handle, if that is a program, a library or their debug information.
 * Names come from nothing else, and a mapped database or core dump is full of secrets. */
static int
reopen_binary(int handle)
{
  fw_autofd int fd = fw_reopen_regular(handle);
  struct {
    unsigned char ident[EI_NIDENT];
    guint16 type;
  } header;

  if (fd < 0 || pread(fd, &header, sizeof header, 0) != sizeof header)
    return -1;
  if (memcmp(header.ident, ELFMAG, SELFMAG) != 0)
    return -1;
  if (header.type != ET_EXEC && header.type != ET_DYN && header.type != ET_REL)
    return -1;
  return fw_steal_fd(&fd);
}

static int
open_as_root(const WantedFile *file)
{
  fw_autofd int fd = open_file(file);

  if (file->kind == FW_OPEN_MAPPED_FILE)
    return reopen_binary(fd);
  return fw_steal_fd(&fd);
}

typedef struct {
  const WantedFile *file;
  int fd;
} Opening;

static gpointer
open_in_thread(gpointer data)
{
  Opening *opening = data;

  opening->fd = open_file(opening->file);
  return NULL;
}

static int
open_as_caller(const WantedFile *file, const FwCaller *caller)
{
  Opening opening = {.file = file, .fd = -1};

  fw_caller_run(caller, open_in_thread, &opening);
  return opening.fd;
}

/* Only root can follow a link in map_files. The handle gives no access by itself: to read the file,
 * the recorder needs the caller's own permission. */
static int
open_handle_for_caller(const WantedFile *file, const FwCaller *caller)
{
  fw_autofd int handle = open_file(file);

  /* The check comes after the opening, so that the task cannot execute a setuid program between a
   * check that passed and the opening. */
  if (handle < 0 || !fw_caller_may_trace(caller, file->task_fd))
    return -1;
  return fw_steal_fd(&handle);
}

static int
open_under_grant(const WantedFile *file, FwGrant grant, const FwCaller *caller)
{
  if (grant == FW_GRANT_OWN && file->kind == FW_OPEN_KALLSYMS)
    return -1;
  if (grant == FW_GRANT_ALL || caller->uid == 0)
    return open_as_root(file);
  if (grant == FW_GRANT_OWN && file->kind == FW_OPEN_MAPPED_FILE)
    return open_handle_for_caller(file, caller);
  return open_as_caller(file, caller);
}

/* Returns 0 if the process has no parent, or is gone. */
static guint32
parent_of(guint32 pid)
{
  fw_autofd int task_fd = fw_task_open(pid);
  FwTaskStat stat;

  if (!fw_task_stat(task_fd, &stat))
    return 0;
  return stat.parent;
}

/* Whether the task is in the target process, or in one that descends from it. */
static gboolean
is_within_target(const Broker *broker, int task_fd)
{
  for (guint32 pid = fw_task_process(task_fd); pid != 0; pid = parent_of(pid)) {
    FwTaskStat target;

    /* This is read at every step, because the number of a target that is gone may be reused. */
    if (!fw_task_stat(broker->target_fd, &target))
      return FALSE;
    if (pid == target.pid)
      return TRUE;
  }
  return FALSE;
}

/* Returns a descriptor for @file, or -1 if it cannot or may not be opened. */
static int
open_if_allowed(const Broker *broker, const WantedFile *file)
{
  FwGrant grant = broker->grant;

  /* Outside the target, as in a daemon that has left it, only the caller's own rights count. */
  if (file->kind != FW_OPEN_KALLSYMS && broker->has_target &&
      !is_within_target(broker, file->task_fd))
    grant = FW_GRANT_NONE;
  /* The kernel lets a process inspect itself whatever its ids are, so that would get past every
   * check. */
  if (fw_task_process(file->task_fd) == (guint32)getpid())
    return -1;
  return open_under_grant(file, grant, broker->caller);
}

/* Opens the path of @file below the folder @root_fd, if it is what its kind says. */
static int
open_below(int root_fd, const WantedFile *file)
{
  struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
  fw_autofd int handle = -1;

  /* A JIT's map is known only by its name, so that must not stand for another file. */
  if (file->kind == FW_OPEN_JIT_MAP) {
    if (!g_regex_match_simple("^/tmp/perf-[0-9]+[.]map$", file->path,
                              G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
      return -1;
    how.flags |= O_NOFOLLOW;
  }
  handle = (int)syscall(SYS_openat2, root_fd, file->path, &how, sizeof how);
  if (file->kind == FW_OPEN_JIT_MAP)
    return fw_reopen_regular(handle);
  return reopen_binary(handle);
}

typedef struct {
  const WantedFile *file;
  int task_root_fd; /* or -1 */
  int fd;
} Search;

static gpointer
search_in_thread(gpointer data)
{
  Search *search = data;
  fw_autofd int own_root_fd = open("/", O_PATH | O_CLOEXEC);

  search->fd = open_below(search->task_root_fd, search->file);
  if (search->fd < 0)
    search->fd = open_below(own_root_fd, search->file);
  return NULL;
}

/* Under sudo the recorder is the invoking user, and cannot read root's own programs. This finds one
 * as the task sees it, or else as we do, with the rights of root without capabilities. The recorder
 * of any other caller has that caller's rights itself. */
static int
open_by_path(const Broker *broker, const WantedFile *file)
{
  const WantedFile task_root = {.kind = FW_OPEN_ROOT, .task_fd = file->task_fd};
  Search search = {.file = file, .fd = -1};

  if (broker->caller->uid != 0)
    return -1;
  search.task_root_fd = open_if_allowed(broker, &task_root);
  fw_caller_run(broker->caller, search_in_thread, &search);
  fw_close(&search.task_root_fd);
  return search.fd;
}

/* Returns FALSE once the recorder is gone. */
static gboolean
answer_next_question(const Broker *broker, GSocket *recorder)
{
  g_autoptr(GVariant) question = fw_channel_receive(recorder, FW_MESSAGE_OPEN, NULL);
  g_autoptr(GUnixFDList) fds = g_unix_fd_list_new();
  g_autofree char *path = NULL;
  fw_autofd int task_fd = -1;
  fw_autofd int fd = -1;
  WantedFile file;
  guint32 pid;

  if (!question)
    return FALSE;
  g_variant_get(question, FW_MESSAGE_OPEN_FORMAT, &file.kind, &pid, &file.start, &file.end, &path);
  task_fd = fw_task_open(pid);
  file.task_fd = task_fd;
  file.path = path;
  if (file.kind == FW_OPEN_BINARY || file.kind == FW_OPEN_JIT_MAP)
    fd = open_by_path(broker, &file);
  else
    fd = open_if_allowed(broker, &file);
  if (fd >= 0)
    g_unix_fd_list_append(fds, fd, NULL);
  return fw_channel_send(recorder, g_variant_new_boolean(fd >= 0), fds);
}

/* The first message can be trusted, because the helper wrote it before the recorder existed. */
static gboolean
read_start(Broker *broker, GSocket *channel)
{
  g_autoptr(GVariant) start = fw_channel_receive(channel, FW_MESSAGE_START, NULL);
  g_autoptr(GVariant) caller = NULL;
  g_autoptr(GVariant) target = NULL;
  guint32 grant, pid;

  if (!start)
    return FALSE;
  g_variant_get(start, FW_MESSAGE_START_FORMAT, &grant, &caller, &target);
  broker->grant = grant;
  broker->caller = fw_caller_read(caller);
  broker->has_target = g_variant_lookup(target, "pid", "u", &pid);
  if (broker->has_target)
    broker->target_fd = fw_task_open(pid);
  return TRUE;
}

int
fw_broker_run(void)
{
  g_autoptr(GSocket) recorder = g_socket_new_from_fd(STDIN_FILENO, NULL);
  Broker broker = {.target_fd = -1};
  gboolean is_connected = TRUE;

  if (!recorder || !read_start(&broker, recorder))
    return EXIT_USAGE;
  /* This puts it out of reach of the terminal's Ctrl-C. */
  setsid();
  while (is_connected)
    is_connected = answer_next_question(&broker, recorder);
  fw_close(&broker.target_fd);
  fw_caller_free(broker.caller);
  return EXIT_SUCCESS;
}
