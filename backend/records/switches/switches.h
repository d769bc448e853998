/* Makes waits from what perf records of the scheduler: context-switch records, and samples of the
 * `context-switches` counter and of the scheduler's tracepoints. It listens to a decoder, whose own
 * samples stay as they are. Free it only after its sink has finished. One thread at a time. */
#pragma once

#include "records/decoder.h"
#include "records/switches/absences.h"

/* Where a number lies in a tracepoint's data. The size is 0 if it has none. */
typedef struct {
  guint offset, size;
} FwTraceField;

typedef enum { FW_SCHED_SWITCH, FW_SCHED_WAKING, FW_SCHED_WAKEUP, FW_N_SCHED } FwSchedKind;

/* The format of one of the scheduler's tracepoints, on the recorded kernel. */
typedef struct {
  gboolean is_known;
  guint64 id;
  FwTraceField common_flags;
  FwTraceField prev_pid, prev_state, next_pid; /* of a switch */
  FwTraceField pid;                            /* of a wakeup */
} FwSchedFormat;

/* What the recording holds. The caller may fill it in until the first switch is fed. */
typedef struct {
  FwSchedFormat formats[FW_N_SCHED];
  gboolean has_records;      /* if not, sched_switch also says which thread gets the CPU */
  gboolean has_thread_rings; /* a ring is for one thread, and not for one CPU */
  gboolean is_ignored;       /* what it holds cannot give true waits */
} FwSwitchSources;

typedef struct FwSwitches FwSwitches;

/* It borrows all its arguments. @sink gets samples of @event, some time after each wait has ended.
 */
FwSwitches *fw_switches_new(FwDecoder *decoder, const FwSwitchSources *sources, FwSink *sink,
                            FwEvent *event);
void fw_switches_free(FwSwitches *switches);

/* Whether @stream has a sample for each time that the tracepoint with @format is passed. */
gboolean fw_switches_is_traced(const FwStream *stream, const FwSchedFormat *format);

/* Whether its samples are those of the `context-switches` counter. */
gboolean fw_switches_is_counted(const FwStream *stream);

/* Says when the recording began. Without this, it is the time of the first switch. A thread that
 * first appears by getting a CPU has then waited since the start. */
void fw_switches_start(FwSwitches *switches, guint64 time);
/* The same, where it is known that only the FwTask in @blocked were waiting. */
void fw_switches_start_with(FwSwitches *switches, guint64 time, const GPtrArray *blocked);

/* Says that a loss which is reported from now on began after @time. This is used only for losses
 * that name no CPU. */
void fw_switches_bound_losses(FwSwitches *switches, guint64 time);

/* Delivers the waits that ended by @time. The caller knows that nothing was lost until then. */
void fw_switches_release(FwSwitches *switches, guint64 time);

/* The time until which no CPU can have lost records without reporting it. */
guint64 fw_switches_heard_until(const FwSwitches *switches);
/* Says that records between the two times may be missing, although no record reports it. */
void fw_switches_add_loss(FwSwitches *switches, guint64 from, guint64 to);

/* Delivers the rest, for a recording that ended at @end. */
void fw_switches_finish(FwSwitches *switches, guint64 end);

const FwAbsenceCounts *fw_switches_counts(const FwSwitches *switches);

/* A sentence on the waits that losses have cut, or NULL. */
char *fw_switches_describe_losses(const FwSwitches *switches);
