/* A session of one second, with two processes, memory samples and two watchpoints.
 *
 * - Process 100, "server", has the threads 100 to 111. Process 200, "client", has 200 and 201. In
 *   that order, the threads have 140, 130, … 10 samples of the event "accesses", each costing 1.
 * - The threads 100 and 101 store to one cache line, in bump(). The others load, in scan().
 * - Thread 111 has the longest name that Linux allows.
 * - The watchpoint "limit" has 300 hits by set_limit(). "flag" has 400 by set_flag(), and a stray
 *   one by scribble(), with the value 666. main() calls all functions. */
#pragma once

#include "base/base.h"

#define SERVER_LONG_NAME "WWW-worker-MMMM"
#define SERVER_STRAY_NS 700400000
#define SERVER_STRAY_LINE 66

/* At the time of the stray hit, one more sample of thread 201 has this address to itself. */
#define SERVER_LONE_ADDRESS 0x900000

void server_session(const char *path);
