/* Events: what is asked of the kernel (FwEventSpec), and what came of it (FwEvent). */
#pragma once

#include "model/fields.h"
#include "model/watch.h"

/* The usual samples a second of an event that is recorded for its data addresses. */
#define FW_MEMORY_FREQUENCY 3999

/* The timer behind cpu-clock and task-clock keeps this period on every machine that we know. With a
 * shorter one it may fire late, most of all in a virtual machine, and yet each sample claims one
 * period. */
#define FW_RELIABLE_CLOCK_PERIOD_NS 100000

/* An event on one PMU. A hybrid CPU has one for each kind of core. */
typedef struct {
  guint32 type;
  guint64 config, config1, config2;
  guint64 leader_config; /* an event of this PMU that must lead the group, or 0 */
  char *cpus;            /* the CPUs that this PMU serves, or NULL for all */
} FwEventPart;

typedef enum {
  FW_KERNEL_AUTO, /* sampled where that is allowed without asking */
  FW_KERNEL_YES,
  FW_KERNEL_NO,
} FwKernelMode;

typedef enum { FW_CALL_GRAPH_DWARF, FW_CALL_GRAPH_FP, FW_CALL_GRAPH_NONE } FwCallGraph;

/* "dwarf", "fp" and "none", then NULL. */
extern const char *const fw_call_graph_names[];

/* The name of the cache simulator's event, and its `addr_source`. */
#define FW_SIMULATED "simulated"

#define FW_PRECISE_HIGHEST 4

typedef struct {
  char *name;
  char *unit; /* or NULL for a plain count */
  double scale;
  GArray *parts;    /* FwEventPart; a tracepoint has one, whose config the recorder fills in */
  char *tracepoint; /* "system:name", or NULL */
  FwKernelMode kernel;
  gboolean exclude_user;
  guint32 precise;          /* 0 to 3, or FW_PRECISE_HIGHEST */
  gboolean needs_precision; /* FW_PRECISE_HIGHEST must not come down to 0 */
  gboolean has_memory;      /* the hardware may give an address, a data source and weights */
  gboolean is_decoded;      /* its addresses come from its registers and the code around it */
  gboolean is_simulated;    /* the cache simulator makes its samples; it has no parts */
  gboolean is_waits;        /* its samples are times off the CPU; see wait.h */
  gboolean is_heap;         /* its samples are allocations, @period bytes apart; see heap.h */
  gboolean machine_wide;    /* its PMU counts for a package, not for a thread */
  gboolean or_cpu_clock;    /* if it does not open, cpu-clock takes its place */
  gboolean or_decoded;      /* the same, with decoded addresses; also if the grant is too narrow */
  gboolean is_optional;     /* if it does not open, and is not the first, it is left out */
  gboolean only_accesses;   /* its samples of other operations than loads and stores are dropped */
  guint32 frequency;        /* samples a second, or 0 for a fixed period */
  guint64 period;
  guint32 usual_frequency; /* the rate if the user gives none */
  guint64 usual_period;
  char *filter;       /* or NULL */
  char *substitution; /* if cpu-clock has taken its place, a sentence that says why; or NULL */

  FwWatch watch;
  gboolean watch_is_masked, watch_has_type, watch_is_cast; /* until it is placed */
  /* Its parts only reserve debug registers, which the client aims during the recording (aim.h). */
  gboolean is_steered;
  gboolean has_initial;
  guint64 initial; /* what a watched scalar holds at the start */
} FwEventSpec;

/* Also while its name is not yet resolved. */
static inline gboolean
fw_event_spec_is_watch(const FwEventSpec *spec)
{
  return spec->watch.access || spec->watch.object;
}

FwEventSpec *fw_event_spec_new(const char *name);
FwEventPart *fw_event_spec_add_part(FwEventSpec *spec, guint32 type, guint64 config);
/* Turns @spec into the cpu-clock that it allows in its place. It takes @reason. */
void fw_event_spec_substitute(FwEventSpec *spec, char *reason);
void fw_event_spec_free(FwEventSpec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwEventSpec, fw_event_spec_free)

/* seen = filtered + kept + lost. */
typedef struct {
  guint64 filtered;
  guint64 filtered_in_kernel; /* a part of @filtered */
  guint64 kept;
  guint64 lost;
} FwCounts;

static inline guint64
fw_counts_seen(const FwCounts *counts)
{
  return counts->filtered + counts->kept + counts->lost;
}

/* Whether a sample may name a later instruction than the one that caused it. Sessions store these
 * numbers. */
typedef enum {
  FW_SKID_UNKNOWN,
  FW_SKID_NONE,
  FW_SKID_TIMER,
  FW_SKID_COUNTER, /* of a hardware event that is not precise */
} FwSkid;

typedef struct {
  guint index;
  char *name;
  char *unit; /* of period × scale; NULL for a plain count */
  double scale;
  char *filter;        /* these five are NULL when there is none */
  char *kernel_filter; /* the clauses of @filter that the kernel decided alone */
  char *cpus;
  char *addr_source;
  char *call_graph;  /* "dwarf", "fp" or "none" */
  guint64 frequency; /* both are 0 for an event that was only counted */
  guint64 period;
  FwCounts counts;
  FwSkid skid;
  guint64 throttled; /* how often the kernel paused sampling */
  gboolean has_count;
  guint64 count, time_enabled, time_running;
  FwWatch watch;

  /* Only a profile's wall clock has these. It is no event of the session, but stands for two: the
   * waits, whose @index it has, and the clock at @clock_index. */
  gboolean is_wall_clock;
  guint clock_index;
} FwEvent;

FwEvent *fw_event_new(guint index, const char *name);
FwEvent *fw_event_copy(const FwEvent *event);
void fw_event_free(FwEvent *event);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwEvent, fw_event_free)

static inline gboolean
fw_event_is_simulated(const FwEvent *event)
{
  return g_strcmp0(event->addr_source, FW_SIMULATED) == 0;
}

/* The event of waits is the one called FW_WAITS whose unit is "ns". It has no `addr_source`,
 * because the address of a lock is not that of an access. */
static inline gboolean
fw_event_is_waits(const FwEvent *event)
{
  return g_strcmp0(event->name, FW_WAITS) == 0 && g_strcmp0(event->unit, "ns") == 0;
}

/* Like the waits, it has no `addr_source`. */
static inline gboolean
fw_event_is_heap(const FwEvent *event)
{
  return g_strcmp0(event->name, FW_HEAP) == 0 && g_strcmp0(event->unit, FW_HEAP_UNIT) == 0;
}

/* Whether it is the waits or the wall clock. */
static inline gboolean
fw_event_has_waits(const FwEvent *event)
{
  return event->is_wall_clock || fw_event_is_waits(event);
}

/* Whether the samples of the session's event @index are @event's. */
static inline gboolean
fw_event_includes(const FwEvent *event, guint index)
{
  return index == event->index || (event->is_wall_clock && index == event->clock_index);
}

/* Whether it shared a hardware counter, and so missed a part of the recording. */
gboolean fw_event_is_multiplexed(const FwEvent *event);

/* How long a period of 1 lasts; 0 if the event's unit is not a time. */
double fw_event_nanoseconds(const FwEvent *event);

/* Views choose an event by name, so a second of one name becomes "name#2". @taken starts empty, and
 * frees its keys. */
void fw_event_make_name_unique(GHashTable *taken, char **name);

/* The nearest whole number of periods. A larger real might not convert to a 64-bit integer. */
static inline guint64
fw_round_cost(double cost)
{
  return (guint64)MIN(cost + 0.5, (double)G_MAXINT64);
}

/* A sum of periods for people to read, in the event's unit: "6.06 s", "12.4 Joules", "1.20 M". */
char *fw_event_format_cost(const FwEvent *event, guint64 periods);

/* Whether @name has the form "system:name", and so is safe as a path in tracefs. */
gboolean fw_is_tracepoint_name(const char *name);
