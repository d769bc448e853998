#include "live/live-files.h"

#include "system/processes.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* A file system that does not answer costs names, and not the recording. */
#define BROKER_SECONDS 10
/* The times that a JIT's file is compared by are all rounded down to seconds. */
#define JIT_MAP_SLACK_SECONDS 2
#define NS_PER_SECOND 1000000000LL
#define NS_PER_US 1000

/* How a file is recognised as the mapped one. Overlay and Btrfs report another device in a mapping
 * than in a file's status, so the device cannot always be compared. */
typedef enum { BY_INODE, BY_DEVICE_AND_INODE } Match;

typedef struct {
  FwOpenKind kind;
  guint32 pid;
  guint64 start, end; /* of a mapping */
  const char *path;   /* or NULL */
} Question;

static int
ask_broker(FwLiveFiles *live, Question question)
{
  g_autoptr(GVariant) message = g_variant_ref_sink(
      g_variant_new(FW_MESSAGE_OPEN_FORMAT, question.kind, question.pid, question.start,
                    question.end, question.path ? question.path : ""));
  g_autoptr(GUnixFDList) fds = NULL;
  g_autoptr(GVariant) answer = NULL;

  if (!live->broker)
    return -1;
  if (fw_channel_send(live->broker, message, NULL))
    answer = fw_channel_receive(live->broker, FW_MESSAGE_OPENED, &fds);
  if (!answer) {
    /* A late answer would be taken for the next one. */
    g_socket_close(live->broker, NULL);
    return -1;
  }
  if (g_unix_fd_list_get_length(fds) != 1)
    return -1;
  return g_unix_fd_list_get(fds, 0, NULL);
}

char *
fw_live_files_read(FwLiveFiles *live, FwOpenKind kind, guint32 pid)
{
  fw_autofd int fd = ask_broker(live, (Question){.kind = kind, .pid = pid});
  gsize length;

  return fw_read_fd(fd, &length);
}

static int
open_root(FwLiveFiles *live, guint32 pid)
{
  fw_autofd int task_fd = -1;

  if (live->broker)
    return ask_broker(live, (Question){.kind = FW_OPEN_ROOT, .pid = pid});
  task_fd = fw_task_open(pid);
  return openat(task_fd, "root", O_PATH | O_CLOEXEC);
}

/* An O_PATH descriptor for what @pid has at @path. */
static int
find_in_root(FwLiveFiles *live, guint32 pid, const char *path)
{
  struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
  fw_autofd int root = open_root(live, pid);

  if (root < 0)
    return -1;
  return (int)syscall(SYS_openat2, root, path, &how, sizeof how);
}

/* A readable descriptor for @handle, if that is the mapped file. */
static int
open_if_mapped(int handle, const FwMappedFile *file, Match match)
{
  struct stat info;

  if (handle < 0 || fstat(handle, &info) != 0 || info.st_ino != file->inode)
    return -1;
  if (match == BY_DEVICE_AND_INODE && info.st_dev != file->device)
    return -1;
  if (fcntl(handle, F_GETFL) & O_PATH)
    return fw_reopen_regular(handle);
  return fcntl(handle, F_DUPFD_CLOEXEC, 0);
}

/* Whether @info's file was last written after the perf clock showed @time. */
static gboolean
is_newer(const struct stat *info, guint64 time)
{
  gint64 written_ns = info->st_mtim.tv_sec * NS_PER_SECOND + info->st_mtim.tv_nsec;
  gint64 age_ns = g_get_real_time() * NS_PER_US - written_ns;

  return age_ns >= 0 && (guint64)age_ns < fw_now_ns() - time;
}

/* The same, but only if the file was not written since it was mapped. A build may write the next
 * program into the same inode, or get that number again. */
static int
open_if_unchanged(int handle, const FwMappedFile *file, Match match)
{
  struct stat info;

  if (handle < 0 || fstat(handle, &info) != 0)
    return -1;
  if (file->time && is_newer(&info, file->time))
    return -1;
  return open_if_mapped(handle, file, match);
}

static int
open_in_process(FwLiveFiles *live, guint32 pid, const FwMapping *mapping)
{
  const Question question = {
      .kind = FW_OPEN_MAPPED_FILE,
      .pid = pid,
      .start = mapping->start,
      .end = mapping->end,
  };
  fw_autofd int mapped = ask_broker(live, question);
  fw_autofd int at_path = -1;
  int fd = open_if_mapped(mapped, mapping->file, BY_INODE);

  if (fd >= 0)
    return fd;
  /* The process may have split the mapping since, or unmapped it. */
  at_path = find_in_root(live, pid, mapping->file->path);
  return open_if_unchanged(at_path, mapping->file, BY_INODE);
}

/* The last resort, for a file that only root can read. */
static int
open_for_root(FwLiveFiles *live, FwOpenKind kind, guint32 pid, const char *path)
{
  return ask_broker(live, (Question){.kind = kind, .pid = pid, .path = path});
}

static int
open_mapping(FwFileSource *file_source, guint32 pid, const FwMapping *mapping)
{
  FwLiveFiles *live = (FwLiveFiles *)file_source;
  const FwMappedFile *file = mapping->file;
  fw_autofd int handle = -1;
  fw_autofd int roots_file = -1;
  int fd;

  /* A 32-bit process has another vDSO, and has it below 4 GiB. */
  if (strcmp(file->path, "[vdso]") == 0)
    return mapping->start > G_MAXUINT32 ? fw_open_own_vdso() : -1;
  if (file->path[0] != '/')
    return -1;

  /* The first way needs no broker, and is sure. The last three are for a process that has ended. */
  handle = open(file->path, O_PATH | O_CLOEXEC);
  fd = open_if_unchanged(handle, file, BY_DEVICE_AND_INODE);
  if (fd < 0)
    fd = open_in_process(live, pid, mapping);
  if (fd < 0)
    fd = open_if_unchanged(handle, file, BY_INODE);
  if (fd < 0)
    fd = open_if_unchanged(live->program_fd, file, BY_INODE);
  if (fd >= 0)
    return fd;
  roots_file = open_for_root(live, FW_OPEN_BINARY, pid, file->path);
  return open_if_unchanged(roots_file, file, BY_INODE);
}

static int
open_path(FwFileSource *file_source, guint32 pid, const char *path)
{
  FwLiveFiles *live = (FwLiveFiles *)file_source;
  fw_autofd int handle = -1;
  int fd = fw_open_regular(path);

  if (fd >= 0)
    return fd;
  handle = find_in_root(live, pid, path);
  fd = fw_reopen_regular(handle);
  if (fd >= 0)
    return fd;
  return open_for_root(live, FW_OPEN_BINARY, pid, path);
}

/* The number that process @pid has in its own pid namespace, which is the last on its NSpid line.
 */
static guint32
innermost_pid(int task_fd, guint32 pid)
{
  g_autofree char *status = fw_task_read(task_fd, "status", NULL);
  char *line = status ? strstr(status, "\nNSpid:") : NULL;
  const char *last_number;

  if (!line)
    return pid;
  line++;
  line[strcspn(line, "\n")] = '\0';
  last_number = strrchr(line, '\t');
  return last_number ? (guint32)g_ascii_strtoull(last_number, NULL, 10) : pid;
}

static gboolean
is_older_than_process(const FwLiveFiles *live, const struct stat *info, int task_fd)
{
  gint64 file_age = time(NULL) - info->st_mtime;
  struct timespec since_boot;
  FwTaskStat process;
  gint64 process_age;

  /* Of a process that has ended, it is only known that it ran during the recording. */
  if (!fw_task_stat(task_fd, &process))
    return info->st_mtime + JIT_MAP_SLACK_SECONDS < live->start_time;
  clock_gettime(CLOCK_BOOTTIME, &since_boot);
  process_age = since_boot.tv_sec - (gint64)process.start_time / sysconf(_SC_CLK_TCK);
  return file_age > process_age + JIT_MAP_SLACK_SECONDS;
}

static int
open_jit_map(FwFileSource *file_source, guint32 pid)
{
  FwLiveFiles *live = (FwLiveFiles *)file_source;
  fw_autofd int task_fd = fw_task_open(pid);
  /* A process in a container calls the file after the number that it has there. */
  g_autofree char *path = g_strdup_printf(FW_JIT_MAP_FORMAT, innermost_pid(task_fd, pid));
  fw_autofd int handle = find_in_root(live, pid, path);
  struct stat info;
  int fd;

  if (handle < 0)
    handle = open(path, O_PATH | O_CLOEXEC);
  /* An older file was left by another process with the same number. */
  if (fstat(handle, &info) != 0 || is_older_than_process(live, &info, task_fd))
    return -1;
  fd = fw_reopen_regular(handle);
  if (fd >= 0)
    return fd;
  return open_for_root(live, FW_OPEN_JIT_MAP, pid, path);
}

void
fw_live_files_init(FwLiveFiles *live, GSocket *broker, int program_fd)
{
  if (broker)
    g_socket_set_timeout(broker, BROKER_SECONDS);
  *live = (FwLiveFiles){
      .file_source = {.open = open_mapping,
                      .open_path = open_path,
                      .open_jit_map = open_jit_map,
                      .depends_on_process = TRUE},
      .broker = broker,
      .start_time = time(NULL),
      .program_fd = program_fd,
  };
}
