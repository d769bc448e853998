/* Reads the formats of the scheduler's tracepoints from perf's tracing data. Private to this
 * folder. Any thread. */
#pragma once

#include "records/switches/switches.h"

/* It changes only those of the FW_N_SCHED @formats that @data describes in full. */
void fw_tracing_read_formats(FwCursor data, FwSchedFormat *formats);
