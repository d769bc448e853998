/* Steers the watchpoints that cannot be set once and for all: those behind pointers, and those
 * whose name is in a program or library that comes later. One thread calls these; it has two of its
 * own. */
#pragma once

#include "client/steered-watch.h"
#include "client/tracer.h"

typedef struct FwSteering FwSteering;

/* It takes @watches, an array of FwSteeredWatch in the order of their events. *@recorder_fd becomes
 * the recorder's end of their socket. */
FwSteering *fw_steering_new(GPtrArray *watches, int *recorder_fd, GError **error);

/* Arms what it can in the process @pid, and lets @tracer go. Call it once the recorder runs. */
void fw_steering_start(FwSteering *steering, FwTracer *tracer, guint32 pid, gboolean is_held);

/* Free the tracer first. */
void fw_steering_free(FwSteering *steering);
