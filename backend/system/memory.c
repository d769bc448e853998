#include "system/memory.h"

#include <sys/resource.h>

/* The value of a line of /proc/meminfo, or @otherwise. */
static guint64
meminfo_bytes(const char *meminfo, const char *name, guint64 otherwise)
{
  const char *line = strstr(meminfo, name);

  return line ? g_ascii_strtoull(line + strlen(name), NULL, 10) * 1024 : otherwise;
}

static guint64
machine_bytes(void)
{
  g_autofree char *meminfo = NULL;

  if (!g_file_get_contents("/proc/meminfo", &meminfo, NULL, NULL))
    return G_MAXUINT64;
  return meminfo_bytes(meminfo, "MemAvailable:", G_MAXINT64) +
         meminfo_bytes(meminfo, "SwapFree:", 0);
}

static guint64
group_limit(const char *group)
{
  g_autofree char *path = g_build_filename("/sys/fs/cgroup", group, "memory.max", NULL);
  g_autofree char *limit = NULL;

  /* Without a limit, it says "max". */
  if (!g_file_get_contents(path, &limit, NULL, NULL) || !g_ascii_isdigit(*limit))
    return G_MAXUINT64;
  return g_ascii_strtoull(limit, NULL, 10);
}

/* The lowest limit of our control group and those above it. What they use is left aside, since
 * much of that is cached files. */
static guint64
cgroup_bytes(void)
{
  g_autofree char *groups = NULL;
  guint64 lowest = G_MAXUINT64;
  char *group;

  if (!g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL))
    return lowest;
  /* The line of cgroup v2 is the last. */
  group = strstr(g_strchomp(groups), "0::/");
  if (!group)
    return lowest;
  group += strlen("0::");
  for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
    guint64 limit;

    *end = '\0';
    limit = group_limit(group);
    lowest = MIN(lowest, limit);
  }
  return lowest;
}

/* Libraries, the stacks of threads and the untouched parts of arrays take address space too. */
static guint64
address_space_bytes(void)
{
  struct rlimit limit;

  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return G_MAXUINT64;
  return limit.rlim_cur / 3;
}

guint64
fw_available_memory(void)
{
  guint64 of_machine = machine_bytes();
  guint64 of_cgroup = cgroup_bytes();
  guint64 of_limit = address_space_bytes();

  return MIN(MIN(of_machine, of_cgroup), of_limit);
}
