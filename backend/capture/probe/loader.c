#include "capture/probe/loader.h"

#include <bpf/libbpf.h>
#include <sys/stat.h>

/* The kernel gives its first pid namespace this inode on every machine. */
#define INITIAL_PID_NAMESPACE 0xeffffffc

static int
log_libbpf(enum libbpf_print_level level, const char *format, va_list args)
{
  if (level == LIBBPF_WARN)
    g_logv(G_LOG_DOMAIN, G_LOG_LEVEL_DEBUG, format, args);
  return 0;
}

void
fw_bpf_redirect_log(void)
{
  libbpf_set_print(log_libbpf);
}

gboolean
fw_bpf_connect_rings(const struct bpf_map *map, const FwRings *rings)
{
  const GArray *cpus = fw_rings_cpus(rings);

  for (guint i = 0; i < cpus->len; i++) {
    guint32 cpu = g_array_index(cpus, guint, i);
    int fd = fw_rings_fd(rings, i, FW_RING_FOR_SAMPLES);

    if (bpf_map__update_elem(map, &cpu, sizeof cpu, &fd, sizeof fd, BPF_ANY) != 0)
      return FALSE;
  }
  return TRUE;
}

guint32
fw_bpf_pid_namespace(void)
{
  struct stat namespace;

  if (stat("/proc/self/ns/pid", &namespace) != 0 || namespace.st_ino == INITIAL_PID_NAMESPACE)
    return 0;
  return namespace.st_ino;
}

guint64
fw_bpf_newest_cgroup(GHashTable *cgroups)
{
  GHashTableIter iter;
  guint64 newest = 0;
  gpointer id;

  if (!cgroups)
    return 0;
  g_hash_table_iter_init(&iter, cgroups);
  while (g_hash_table_iter_next(&iter, &id, NULL))
    newest = MAX(newest, GPOINTER_TO_SIZE(id));
  return newest;
}
