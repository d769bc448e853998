#include "system/linux.h"

#include <sys/utsname.h>

guint64
fw_linux_version(const char *release)
{
  char *rest;
  guint64 major = g_ascii_strtoull(release, &rest, 10);
  guint64 minor = *rest == '.' ? g_ascii_strtoull(rest + 1, &rest, 10) : 0;
  guint64 patch = *rest == '.' ? g_ascii_strtoull(rest + 1, NULL, 10) : 0;

  return FW_LINUX(major, minor, patch);
}

guint64
fw_linux_version_here(void)
{
  struct utsname kernel;

  uname(&kernel);
  return fw_linux_version(kernel.release);
}

/* Debian 12 calls every update of its kernel 6.1.0, and names the real version in the build's text:
 * "#1 SMP PREEMPT_DYNAMIC Debian 6.1.27-1 (2023-05-08)". */
static guint64
upstream_version(const char *release, const char *build)
{
  const char *label = " Debian ";
  const char *debian = strstr(build, label);
  guint64 version = fw_linux_version(release);

  if (debian)
    version = MAX(version, fw_linux_version(debian + strlen(label)));
  return version;
}

/* From 5.19 on, CONFIG_HARDENED_USERCOPY takes the lock of vmalloc's areas to check a copy into a
 * BPF map, and the interrupted code may hold that lock. Commit d319f344561d, "mm: Fix
 * copy_from_user_nofault()", mended that in 6.4, 6.3.10 and 6.1.36. */
gboolean
fw_linux_can_lock_up(const char *release, const char *build)
{
  guint64 version = upstream_version(release, build);

  if (version >= FW_LINUX(5, 19, 0) && version < FW_LINUX(6, 1, 36))
    return TRUE;
  return version >= FW_LINUX(6, 2, 0) && version < FW_LINUX(6, 3, 10);
}

gboolean
fw_linux_can_lock_up_here(void)
{
  struct utsname kernel;

  uname(&kernel);
  return fw_linux_can_lock_up(kernel.release, kernel.version);
}

const char *
fw_linux_lock_up_warning(void)
{
  return _("This version of Linux can lock up when BPF copies a stack while kernel code is "
           "sampled. So the kernel is sampled only if that is asked for. Update to 6.1.36, 6.3.10 "
           "or later.");
}
