/* Lists of CPUs as the kernel writes them: "0-3,8". Any thread. */
#pragma once

#include "base/base.h"

/* A sorted array of distinct guint. */
GArray *fw_cpus_parse(const char *text, GError **error);
char *fw_cpus_format(const GArray *cpus);
gboolean fw_cpus_contain(const GArray *cpus, guint cpu);

/* Parses @text, and fails if one of its CPUs is not online. NULL stands for every online CPU. */
GArray *fw_cpus_online(const char *text, GError **error);
