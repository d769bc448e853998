/* What a thread asked for when it waited on a futex, and which of its code did. Any thread.
 *
 * The kernel sees a futex and no more, so a thread that wants a mutex looks just like one that has
 * no work and sleeps on a condition variable. Only the functions on its stack tell them apart. */
#pragma once

#include "analysis/select/selection.h"

typedef enum {
  FW_AWAITED_UNKNOWN,
  FW_AWAITED_LOCK, /* something that another thread holds, such as a mutex */
  FW_AWAITED_CONDITION,
  FW_AWAITED_SEMAPHORE,
  FW_AWAITED_BARRIER,
  FW_AWAITED_THREAD, /* its end */
} FwAwaited;

/* @stack without its frames in the kernel. It is 0 if there are no others. */
guint32 fw_stack_leave_kernel(const FwProfile *profile, guint32 stack);

/* @stack may be 0. */
FwAwaited fw_awaited_by(const FwProfile *profile, guint32 stack);

/* A keyword for a table's cell, or NULL if it is unknown. */
const char *fw_awaited_word(FwAwaited awaited);

/* The innermost frame of @stack that is the program's own, and no part of a lock's implementation.
 * If there is none, it is the innermost one outside the kernel. NULL if @stack is 0. */
const FwFrame *fw_waiting_frame(const FwProfile *profile, guint32 stack);

/* For each stack, the selected waits that have its last frame as their waiting frame. */
FwWeight *fw_weigh_waiting_stacks(const FwSelection *selection);
