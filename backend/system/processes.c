#include "system/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#define KERNEL_THREAD_FLAG 0x00200000
#define MAX_COMMAND_BYTES 1024

int
fw_task_open(guint32 pid)
{
  char path[32];

  g_snprintf(path, sizeof path, "/proc/%u", pid);
  return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int
fw_thread_open(int task_fd, guint32 tid)
{
  char path[32];

  g_snprintf(path, sizeof path, "task/%u", tid);
  return openat(task_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

char *
fw_task_read(int task_fd, const char *name, gsize *length)
{
  fw_autofd int fd = openat(task_fd, name, O_RDONLY | O_CLOEXEC);
  gsize ignored;

  return fw_read_fd(fd, length ? length : &ignored);
}

gboolean
fw_task_stat(int task_fd, FwTaskStat *stat)
{
  /* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
  g_autofree char *text = fw_task_read(task_fd, "stat", NULL);
  const char *open = text ? strchr(text, '(') : NULL, *close = text ? strrchr(text, ')') : NULL;
  g_auto(GStrv) fields = open && close && close[1] ? g_strsplit(close + 2, " ", 21) : NULL;

  if (!fields || g_strv_length(fields) < 21)
    return FALSE;
  *stat = (FwTaskStat){
      .pid = g_ascii_strtoull(text, NULL, 10),
      .parent = g_ascii_strtoull(fields[1], NULL, 10),
      .start_time = g_ascii_strtoull(fields[19], NULL, 10),
      .cpu_ticks = g_ascii_strtoull(fields[11], NULL, 10) + g_ascii_strtoull(fields[12], NULL, 10),
      .is_kernel = (g_ascii_strtoull(fields[6], NULL, 10) & KERNEL_THREAD_FLAG) != 0,
      /* A leader that left before its other threads is a zombie too. */
      .has_ended = strchr("ZX", fields[0][0]) && g_ascii_strtoull(fields[17], NULL, 10) <= 1,
  };
  g_strlcpy(stat->comm, open + 1, MIN(sizeof stat->comm, (gsize)(close - open)));
  return TRUE;
}

guint32
fw_task_process(int task_fd)
{
  g_autofree char *status = fw_task_read(task_fd, "status", NULL);
  const char *line = status ? strstr(status, "\nTgid:") : NULL;

  return line ? g_ascii_strtoull(line + strlen("\nTgid:"), NULL, 10) : 0;
}

char *
fw_task_command(int task_fd, const FwTaskStat *stat)
{
  fw_autofd int fd = openat(task_fd, "cmdline", O_RDONLY | O_CLOEXEC);
  char text[MAX_COMMAND_BYTES + 1] = "";
  gssize length = fd >= 0 ? read(fd, text, MAX_COMMAND_BYTES) : 0;

  for (gssize i = 0; i < length; i++)
    if (text[i] == '\0')
      text[i] = ' ';
  return g_utf8_make_valid(*g_strstrip(text) ? text : stat->comm, -1);
}

static GArray *
numbered_entries(int parent, const char *name)
{
  GArray *numbers = g_array_new(FALSE, FALSE, sizeof(guint32));
  int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *dir = fd >= 0 ? fdopendir(fd) : NULL;

  if (!dir)
    return numbers;
  for (struct dirent *entry; (entry = readdir(dir));) {
    guint32 number = g_ascii_strtoull(entry->d_name, NULL, 10);

    if (number)
      g_array_append_val(numbers, number);
  }
  closedir(dir);
  return numbers;
}

GArray *
fw_process_ids(void)
{
  return numbered_entries(AT_FDCWD, "/proc");
}

GArray *
fw_thread_ids(int task_fd)
{
  return numbered_entries(task_fd, "task");
}

GVariant *
fw_list_processes(void)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(FW_PROCESSES_TYPE));
  g_autoptr(GArray) pids = fw_process_ids();

  for (guint i = 0; i < pids->len; i++) {
    fw_autofd int fd = fw_task_open(g_array_index(pids, guint32, i));
    g_autofree char *name = NULL;
    g_autofree char *command = NULL;
    struct stat owner;
    FwTaskStat stat;

    if (!fw_task_stat(fd, &stat) || stat.is_kernel || stat.has_ended || fstat(fd, &owner) != 0)
      continue;
    name = g_utf8_make_valid(stat.comm, -1);
    command = fw_task_command(fd, &stat);
    g_variant_builder_add(&list, "(ututss)", stat.pid, stat.start_time, owner.st_uid,
                          stat.cpu_ticks, name, command);
  }
  return g_variant_builder_end(&list);
}
