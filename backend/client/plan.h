/* A recording as the user describes it, in the window or on the command line. Any thread. */
#pragma once

#include "events/memory.h"
#include "protocol/request.h"

#define FW_DEFAULT_AUTH_SECONDS 120

typedef struct {
  FwRequest *request; /* without its descriptors */
  char **argv; /* the command to start, or NULL; with a wider target it only sets the duration */
  char *folder;
  char **environment;
  int terminal_fd; /* for what the command prints; -1 for our own output */
  char *caches;    /* to simulate, as for --caches; NULL for this machine's */
  char *output;
  gboolean replace;
  gboolean unprivileged;
  gboolean wants_jit_names;
  guint64 auth_seconds; /* how long a password prompt may stay unanswered */
} FwPlan;

FwPlan *fw_plan_new(void);
void fw_plan_free(FwPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwPlan, fw_plan_free)

/* @kind is a process or a thread, and @pid is its number in our own namespace. */
gboolean fw_plan_set_task(FwPlan *plan, FwTargetKind kind, guint32 pid, GError **error);

/* The same, numbered as the helper listed it. */
void fw_plan_set_listed_task(FwPlan *plan, FwTargetKind kind, guint32 pid, guint64 start_time,
                             const char *command);

/* Targets all that runs in @cgroup. NULL stands for the whole machine. */
void fw_plan_set_machine(FwPlan *plan, const char *cgroup);

/* Seconds, or a number with a unit of time. */
gboolean fw_plan_set_duration(FwPlan *plan, const char *text, GError **error);

/* Adds the events in perf's comma-separated @list; for NULL, the default one. */
gboolean fw_plan_add_events(FwPlan *plan, const char *list, const GPtrArray *pmus, GError **error);

/* The events that give data addresses from @source; see fw_memory_add_events(). */
gboolean fw_plan_add_memory(FwPlan *plan, FwMemorySource source, guint latency,
                            const GPtrArray *pmus, GError **error);

/* If nothing can be simulated here, the error says what to do. */
gboolean fw_plan_can_simulate(GError **error);

/* Whether the cache simulator records it, and not a helper. */
gboolean fw_plan_is_simulated(const FwPlan *plan);

/* NAME[/LEN][:ACCESS], which is resolved when the recording starts. */
gboolean fw_plan_add_watch(FwPlan *plan, const char *text, GError **error);

/* The times that the target spends off the CPU. A plan can have them once. It owns the result. */
FwEventSpec *fw_plan_add_waits(FwPlan *plan);

/* Allocations, as samples that are @mean_bytes apart. A plan can have them once. It owns the
 * result. */
FwEventSpec *fw_plan_add_heap(FwPlan *plan, guint64 mean_bytes);

/* Narrows an event by @filter, after checking that the event can supply its terms. */
gboolean fw_plan_add_filter(FwEventSpec *spec, const char *filter, GError **error);

/* Completes and checks the plan. An event that has no rate of its own gets @frequency or @period,
 * and one that leaves the kernel open gets @kernel. The heap becomes the last event. Beside sampled
 * accesses, it has its blocks named. */
gboolean fw_plan_settle(FwPlan *plan, guint32 frequency, guint64 period, FwKernelMode kernel,
                        GError **error);
