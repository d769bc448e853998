#include "recorder/resources.h"

#include <sys/resource.h>

/* The recorder needs little time, but needs that at once, or the rings overflow. */
#define NICENESS (-10)
#define MAX_OWN_DESCRIPTORS (1 << 18)

/* Sets both limits to the most that the kernel and @grant allow, which needs privileges. */
static gboolean
set_descriptor_limits(FwGrant grant)
{
  g_autofree char *text = fw_read_line("/proc/sys/fs/nr_open");
  rlim_t most = text ? g_ascii_strtoull(text, NULL, 10) : 0;
  struct rlimit limit;

  if (most == 0)
    return FALSE;
  if (grant == FW_GRANT_OWN)
    most = MIN(most, MAX_OWN_DESCRIPTORS);
  limit = (struct rlimit){.rlim_cur = most, .rlim_max = most};
  return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

static void
raise_soft_descriptor_limit(void)
{
  struct rlimit limit;

  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void
fw_claim_resources(FwGrant grant)
{
  if (grant == FW_GRANT_NONE) {
    raise_soft_descriptor_limit();
    return;
  }
  if (!set_descriptor_limits(grant))
    raise_soft_descriptor_limit();
  setpriority(PRIO_PROCESS, 0, NICENESS);
}
