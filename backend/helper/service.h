/* The helper's D-Bus object, and the recordings that it has started. Main thread. */
#pragma once

#include "helper/gate.h"

#define FW_MAX_RECORDINGS_PER_USER 4

/* Serves @connection until it closes and all recordings have ended. On a bus, it takes the helper's
 * name, and also returns when it has been idle. Returns an exit status. */
int fw_service_run(GDBusConnection *connection, const FwGate *gate);
