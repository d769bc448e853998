/* Writes perf.data files of the scheduler, for what a test must not record, such as a whole
 * machine, and for what no local perf would write. Their machine has two CPUs, and every thread in
 * them belongs to one process. */
#pragma once

#include "model/perf-abi.h"

#define FORGED_PID 100

typedef enum {
  FORGED_SWITCH,      /* sched:sched_switch */
  FORGED_WAKING,      /* sched:sched_waking */
  FORGED_RECORDS,     /* a dummy event with switch records */
  FORGED_OFF_CPU,     /* the older form of --off-cpu */
  FORGED_OFF_CPU_RAW, /* the newer */
  N_FORGED_EVENTS,
} ForgedEvent;

/* Where and when a record is written. */
typedef struct {
  guint64 time;
  guint32 cpu, tid;
} Moment;

/* The states of sched_switch. */
enum { STATE_BLOCKED = 1, STATE_DEAD = 0x10, STATE_PREEMPTED = 0x100 };

/* Names the threads from FORGED_PID on, as perf does before it starts. */
GByteArray *forge_sched_new(guint n_threads);

void forge_sched_switch(GByteArray *data, Moment at, guint64 state, guint32 next);
void forge_sched_waking(GByteArray *data, Moment at, guint32 woken, gboolean is_in_interrupt);
/* In the CPU-wide form. @misc has the PERF_RECORD_MISC_SWITCH_OUT flags, or 0 for an arrival. */
void forge_switch_record(GByteArray *data, Moment at, guint16 misc);
void forge_loss(GByteArray *data, Moment at);
/* @event is one of the two forms. The ids are written as given. */
void forge_off_cpu(GByteArray *data, ForgedEvent event, guint64 time, guint32 pid, guint32 tid,
                   guint64 length);

/* @events has a bit for each ForgedEvent. They were opened on @n_cpus CPUs. If FLAMEWATCH_SEEDS
 * names a folder, a small file is copied there for the fuzzer. */
void forge_sched_save(const GByteArray *data, guint events, guint n_cpus, const char *path);
