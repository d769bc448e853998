#include "system/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <mntent.h>
#include <sys/stat.h>

#define KERNEL_THREAD_FLAG 0x00200000 /* the kernel's PF_KTHREAD */
#define MAX_COMMAND_BYTES 1024

/* The fields of /proc/PID/stat, counted from the one after the name. */
enum {
  STAT_STATE = 0,
  STAT_PARENT = 1,
  STAT_FLAGS = 6,
  STAT_USER_TICKS = 11,
  STAT_SYSTEM_TICKS = 12,
  STAT_N_THREADS = 17,
  STAT_START_TIME = 19,
  STAT_REST, /* all later fields, unsplit */
  N_STAT_FIELDS
};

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

static guint64
decimal(const char *text)
{
  return g_ascii_strtoull(text, NULL, 10);
}

static gboolean
has_ended(char **fields)
{
  char state = fields[STAT_STATE][0];

  /* A first thread that exits before the others is a zombie too, while its process lives on. */
  return (state == 'Z' || state == 'X') && decimal(fields[STAT_N_THREADS]) <= 1;
}

gboolean
fw_task_stat(int task_fd, FwTaskStat *stat)
{
  g_autofree char *text = fw_task_read(task_fd, "stat", NULL);
  g_auto(GStrv) fields = NULL;
  char *name_start, *name_end;

  if (!text)
    return FALSE;
  /* The text is "PID (NAME) STATE PARENT ...". The name may hold spaces and parentheses. */
  name_start = strchr(text, '(');
  name_end = strrchr(text, ')');
  if (!name_start || !name_end || name_end[1] != ' ')
    return FALSE;
  fields = g_strsplit(name_end + strlen(") "), " ", N_STAT_FIELDS);
  if (g_strv_length(fields) < N_STAT_FIELDS)
    return FALSE;
  *stat = (FwTaskStat){
      .pid = decimal(text),
      .parent = decimal(fields[STAT_PARENT]),
      .start_time = decimal(fields[STAT_START_TIME]),
      .cpu_ticks = decimal(fields[STAT_USER_TICKS]) + decimal(fields[STAT_SYSTEM_TICKS]),
      .is_kernel = (decimal(fields[STAT_FLAGS]) & KERNEL_THREAD_FLAG) != 0,
      .has_ended = has_ended(fields),
      .is_blocked = !strchr("RZX", fields[STAT_STATE][0]),
  };
  *name_end = '\0';
  g_strlcpy(stat->comm, name_start + 1, sizeof stat->comm);
  return TRUE;
}

guint32
fw_task_process(int task_fd)
{
  g_autofree char *status = fw_task_read(task_fd, "status", NULL);
  const char *label = "\nTgid:";
  const char *line;

  if (!status)
    return 0;
  line = strstr(status, label);
  if (!line)
    return 0;
  return decimal(line + strlen(label));
}

char *
fw_task_command(int task_fd, const FwTaskStat *stat)
{
  fw_autofd int fd = openat(task_fd, "cmdline", O_RDONLY | O_CLOEXEC);
  char text[MAX_COMMAND_BYTES + 1] = "";
  gssize length = 0;

  if (fd >= 0)
    length = read(fd, text, MAX_COMMAND_BYTES);
  /* Each argument ends with a null byte. */
  for (gssize i = 0; i < length; i++)
    if (text[i] == '\0')
      text[i] = ' ';
  g_strstrip(text);
  if (text[0] == '\0')
    return g_utf8_make_valid(stat->comm, -1);
  return g_utf8_make_valid(text, -1);
}

/* The entries whose names are numbers, in the folder @name below @parent_fd. */
static GArray *
numbered_entries(int parent_fd, const char *name)
{
  GArray *numbers = g_array_new(FALSE, FALSE, sizeof(guint32));
  int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *dir;

  if (fd < 0)
    return numbers;
  dir = fdopendir(fd);
  if (!dir) {
    close(fd);
    return numbers;
  }
  for (struct dirent *entry = readdir(dir); entry; entry = readdir(dir)) {
    guint32 number = decimal(entry->d_name);

    if (number != 0)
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

/* The file reads like "0.20 0.18 0.12 1/80 11206", with the threads after the slash. */
guint
fw_count_all_threads(void)
{
  g_autofree char *load = fw_read_line("/proc/loadavg");
  const char *slash = load ? strchr(load, '/') : NULL;

  return slash ? g_ascii_strtoull(slash + 1, NULL, 10) : 0;
}

gboolean
fw_proc_check(GError **error)
{
  g_autofree char *self = g_file_read_link("/proc/self", NULL);

  if (!self || g_ascii_strtoll(self, NULL, 10) != getpid())
    return fw_fail(error, FW_ERROR_TARGET,
                   _("/proc is not that of this pid namespace, so its processes cannot be found. "
                     "Mount a new one, as “unshare --mount-proc” does."));
  return TRUE;
}

gboolean
fw_proc_hides_processes(void)
{
  FILE *mounts = setmntent("/proc/self/mounts", "re");
  gboolean hides = FALSE;
  struct mntent mount;
  char line[PATH_MAX];

  if (!mounts)
    return FALSE;
  /* A later mount covers an earlier one. The kernel lists the option only if it is not "off". */
  while (getmntent_r(mounts, &mount, line, sizeof line))
    if (strcmp(mount.mnt_dir, "/proc") == 0)
      hides = hasmntopt(&mount, "hidepid") != NULL;
  endmntent(mounts);
  return hides;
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
