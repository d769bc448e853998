#include "recorder/locator.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* A file system that does not answer costs names, and not the recording. */
#define BROKER_SECONDS 10

static int
ask_broker(FwLiveLocator *live, FwOpenKind kind, guint32 pid, guint64 start, guint64 end)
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
fw_live_locator_read(FwLiveLocator *live, FwOpenKind kind, guint32 pid)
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

static int
open_in_process(FwLiveLocator *live, guint32 pid, const FwMapping *mapping)
{
  struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
  fw_autofd int handle = ask_broker(live, FW_OPEN_MAPPED_FILE, pid, mapping->start, mapping->end);
  fw_autofd int root = -1;
  int fd = open_if_mapped(handle, mapping->file, FALSE);

  /* The process may have split the mapping since, or unmapped it. */
  if (fd < 0 && (root = ask_broker(live, FW_OPEN_ROOT, pid, 0, 0)) >= 0) {
    fw_close(&handle);
    handle = (int)syscall(SYS_openat2, root, mapping->file->path, &how, sizeof how);
    fd = open_if_mapped(handle, mapping->file, FALSE);
  }
  return fd;
}

static int
open_mapping(FwLocator *locator, guint32 pid, const FwMapping *mapping)
{
  FwLiveLocator *live = (FwLiveLocator *)locator;
  const FwMappedFile *file = mapping->file;
  fw_autofd int handle = file->path[0] == '/' ? open(file->path, O_PATH | O_CLOEXEC) : -1;
  int fd;

  /* A 32-bit process has another vDSO, and has it below 4 GiB. */
  if (strcmp(file->path, "[vdso]") == 0)
    return mapping->start > G_MAXUINT32 ? fw_open_own_vdso() : -1;
  if (file->path[0] != '/')
    return -1;
  if ((fd = open_if_mapped(handle, file, TRUE)) < 0 &&
      (fd = open_in_process(live, pid, mapping)) < 0 &&
      (fd = open_if_mapped(handle, file, FALSE)) < 0)
    fd = open_if_mapped(live->program_fd, file, FALSE);
  return fd;
}

void
fw_live_locator_init(FwLiveLocator *live, GSocket *broker, int program_fd)
{
  g_socket_set_timeout(broker, BROKER_SECONDS);
  *live = (FwLiveLocator){{open_mapping, ""}, broker, program_fd};
}
