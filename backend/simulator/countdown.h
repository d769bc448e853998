/* Counts the program's accesses, and calls back when a given number of them is about to be passed.
 *
 * The translated code subtracts the accesses of each *segment*, which is a part of a block that has
 * no exit within it, before it makes them. The number that it subtracts from lies among the running
 * thread's shadow registers, which that code reaches in one instruction. */
#pragma once

#include "simulator/core.h"

/* Called before a segment that has taken the countdown below zero. */
typedef void (*FwCountdownAlarm)(UWord n_segment_accesses);

/* Adds code to @block for a segment with @n_accesses. */
void fw_countdown_instrument(IRSB *block, const VexGuestLayout *layout, UInt n_accesses,
                             FwCountdownAlarm alarm);

/* Before and after each turn of a thread. A turn starts with the countdown at zero. */
void fw_countdown_resume(ThreadId thread);
void fw_countdown_pause(void);

/* Sets the total to zero, between turns. */
void fw_countdown_restart(void);

/* The accesses of all segments that have started. */
ULong fw_countdown_total(void);

/* These two are for use during a turn. The first lets @n_accesses more pass without an alarm. The
 * second counts one that is in no segment, and returns whether the alarm is due. */
void fw_countdown_set(ULong n_accesses);
Bool fw_countdown_count_one(void);
