/* Finds the attributes with which this kernel and CPU open an event, or says why there are none.
 * Any thread. */
#pragma once

#include "events/attr.h"

/* Changes @attr until it opens on @cpu: for this thread, or with @whole_cpu for all threads. It
 * takes out what the kernel is too old for, and lowers FW_PRECISE_HIGHEST to what the CPU has. An
 * event that cannot be sampled is only counted, and then has no period. Sets errno. */
gboolean fw_trial_open(const FwEventSpec *spec, const FwEventPart *part,
                       struct perf_event_attr *attr, gboolean whole_cpu, guint cpu);

/* Whether this process may sample kernel code. */
gboolean fw_trial_kernel(void);

/* Whether samples can say which control group they are from. */
gboolean fw_trial_cgroups(void);

/* Whether an event knows how many of its records were lost, as from Linux 6.0. */
gboolean fw_trial_lost_totals(void);

/* In errno, this says that none of the chosen CPUs has the event. perf_event_open(2) has no use for
 * the number. */
#define FW_ENOCPUS EHOSTDOWN

/* Reports errno as the reason why @spec did not open. */
gboolean fw_fail_to_open(const FwEventSpec *spec, gboolean is_privileged, GError **error);
