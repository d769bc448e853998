#include "recorder/live-files.h"

#include "system/processes.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* A file system that does not answer costs names, and not the recording. */
#define BROKER_SECONDS 10

static int
ask_broker(FwLiveFiles *live, FwOpenKind kind, guint32 pid, guint64 start, guint64 end)
{
  g_autoptr(GUnixFDList) fds = NULL;
  g_autoptr(GVariant) answer = NULL;

  if (fw_channel_send(live->broker, g_variant_new(FW_MESSAGE_OPEN, kind, pid, start, end), NULL))
    answer = fw_channel_receive(live->broker, FW_MESSAGE_OPENED, &fds);
  /* A late answer would be taken for the next one. */
  if (!answer)
    g_socket_close(live->broker, NULL);
  return answer && g_unix_fd_list_get_length(fds) == 1 ? g_unix_fd_list_get(fds, 0, NULL) : -1;
}

char *
fw_live_files_read(FwLiveFiles *live, FwOpenKind kind, guint32 pid)
{
  fw_autofd int fd = ask_broker(live, kind, pid, 0, 0);
  gsize length;

  return fw_read_fd(fd, &length);
}

/* A readable descriptor for @handle, if that is the mapped file. Overlay and Btrfs report another
 * device in a mapping than in a file's status, so @same_device can be waived. */
static int
open_if_mapped(int handle, const FwMappedFile *file, gboolean same_device)
{
  struct stat info;

  if (handle < 0 || fstat(handle, &info) != 0 || info.st_ino != file->inode ||
      (same_device && info.st_dev != file->device))
    return -1;
  return fcntl(handle, F_GETFL) & O_PATH ? fw_reopen_regular(handle)
                                         : fcntl(handle, F_DUPFD_CLOEXEC, 0);
}

/* An O_PATH descriptor for what @pid has at @path. */
static int
find_in_root(FwLiveFiles *live, guint32 pid, const char *path)
{
  struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
  fw_autofd int root = ask_broker(live, FW_OPEN_ROOT, pid, 0, 0);

  return root < 0 ? -1 : (int)syscall(SYS_openat2, root, path, &how, sizeof how);
}

/* Whether @info's file was last written after the perf clock showed @time. */
static gboolean
is_newer(const struct stat *info, guint64 time)
{
  gint64 age_ns =
      g_get_real_time() * 1000 - (info->st_mtim.tv_sec * 1000000000LL + info->st_mtim.tv_nsec);

  return age_ns >= 0 && (guint64)age_ns < fw_now_ns() - time;
}

/* A build may write the next program into the same inode, or get that number again. */
static int
open_if_unchanged(int handle, const FwMappedFile *file, gboolean same_device)
{
  struct stat info;

  return handle < 0 || fstat(handle, &info) != 0 || (file->time && is_newer(&info, file->time))
             ? -1
             : open_if_mapped(handle, file, same_device);
}

static int
open_in_process(FwLiveFiles *live, guint32 pid, const FwMapping *mapping)
{
  fw_autofd int handle = ask_broker(live, FW_OPEN_MAPPED_FILE, pid, mapping->start, mapping->end);
  int fd = open_if_mapped(handle, mapping->file, FALSE);

  /* The process may have split the mapping since, or unmapped it. */
  if (fd < 0) {
    fw_close(&handle);
    handle = find_in_root(live, pid, mapping->file->path);
    fd = open_if_unchanged(handle, mapping->file, FALSE);
  }
  return fd;
}

static int
open_mapping(FwFileSource *file_source, guint32 pid, const FwMapping *mapping)
{
  FwLiveFiles *live = (FwLiveFiles *)file_source;
  const FwMappedFile *file = mapping->file;
  fw_autofd int handle = file->path[0] == '/' ? open(file->path, O_PATH | O_CLOEXEC) : -1;
  int fd;

  /* A 32-bit process has another vDSO, and has it below 4 GiB. */
  if (strcmp(file->path, "[vdso]") == 0)
    return mapping->start > G_MAXUINT32 ? fw_open_own_vdso() : -1;
  if (file->path[0] != '/')
    return -1;
  if ((fd = open_if_unchanged(handle, file, TRUE)) < 0 &&
      (fd = open_in_process(live, pid, mapping)) < 0 &&
      (fd = open_if_unchanged(handle, file, FALSE)) < 0)
    fd = open_if_unchanged(live->program_fd, file, FALSE);
  return fd;
}

static int
open_path(FwFileSource *file_source, guint32 pid, const char *path)
{
  int fd = fw_open_regular(path);
  fw_autofd int handle = fd < 0 ? find_in_root((FwLiveFiles *)file_source, pid, path) : -1;

  return fd < 0 ? fw_reopen_regular(handle) : fd;
}

/* A process in a container calls the file after the number that it has there. */
static int
open_jit_map(FwFileSource *file_source, guint32 pid)
{
  fw_autofd int task = fw_task_open(pid), handle = -1;
  g_autofree char *status = fw_task_read(task, "status", NULL);
  const char *numbers = status ? strstr(status, "\nNSpid:") : NULL;
  g_autofree char *line = numbers ? g_strndup(numbers, 1 + strcspn(numbers + 1, "\n")) : NULL;
  g_autofree char *path = g_strdup_printf(
      FW_JIT_MAP_FORMAT,
      line && strchr(line, '\t') ? (guint)g_ascii_strtoull(strrchr(line, '\t'), NULL, 10) : pid);
  struct timespec boot;
  FwTaskStat process;
  struct stat info;

  if ((handle = find_in_root((FwLiveFiles *)file_source, pid, path)) < 0)
    handle = open(path, O_PATH | O_CLOEXEC);
  clock_gettime(CLOCK_BOOTTIME, &boot);
  /* One that is older than the process was left by another with its number. */
  if (fstat(handle, &info) != 0 ||
      (fw_task_stat(task, &process) &&
       time(NULL) - info.st_mtime >
           boot.tv_sec - (gint64)process.start_time / sysconf(_SC_CLK_TCK) + 2))
    return -1;
  return fw_reopen_regular(handle);
}

void
fw_live_files_init(FwLiveFiles *live, GSocket *broker, int program_fd)
{
  g_socket_set_timeout(broker, BROKER_SECONDS);
  *live = (FwLiveFiles){{open_mapping, open_path, open_jit_map}, broker, program_fd};
}
