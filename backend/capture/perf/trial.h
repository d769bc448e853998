/* Finds the attributes with which this kernel and CPU open an event, or says why there are none.
 * Private to this folder. */
#pragma once

#include "events/attr.h"

/* Tries @attr on this thread, or with @whole_cpu on all of @cpu. It takes out what the kernel is
 * too old for, lowers FW_PRECISE_HIGHEST, and only counts an event that cannot be sampled, which
 * then has no period. Sets errno. */
gboolean fw_trial_open(const FwEventSpec *spec, const FwEventPart *part,
                       struct perf_event_attr *attr, gboolean whole_cpu, guint cpu);

/* Whether this process may sample kernel code. */
gboolean fw_trial_kernel(void);

/* Whether samples can say which control group they are from. */
gboolean fw_trial_cgroups(void);

/* Reports errno as the reason why @spec did not open. */
gboolean fw_fail_to_open(const FwEventSpec *spec, gboolean is_privileged, GError **error);
