/* Versions of Linux, and a fault that some of them have. Any thread. */
#pragma once

#include "base/base.h"

/* A number that orders versions. */
#define FW_LINUX(major, minor, patch) ((major)*1000000ULL + (minor)*1000ULL + (patch))

/* The version that @release starts with, which is as from `uname -r`. */
guint64 fw_linux_version(const char *release);
guint64 fw_linux_version_here(void);

/* Whether the kernel can lock up if BPF reads user memory while it has interrupted kernel code.
 * @release and @build are as from `uname -r` and `uname -v`. */
gboolean fw_linux_can_lock_up(const char *release, const char *build);
gboolean fw_linux_can_lock_up_here(void);

/* What to tell the user of such a kernel. */
const char *fw_linux_lock_up_warning(void);
