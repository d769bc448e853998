/* Sessions with waits for the tests of the Timeline. */
#pragma once

#include "base/base.h"

/* A stall of 100 ms that passes through three threads. Times are in milliseconds.
 *
 *   front 100   runs 0-10, waits for book_lock 10-60 (woken by middle in unlock_book), has no CPU
 *               60-62, runs 62-70, and sleeps from 70 beyond the end
 *   middle 101  runs 0-15, reads a pipe 15-50 (woken by back in send_reply), and runs 50-80
 *   back 102    is in fsync from before the start until 40, and runs 40-55
 *
 * Its waits are not written in order of time. */
void relay_session(const char *path);

/* @n_threads threads take turns at running and at waiting, @n_waits times in all. Waits last from
 * microseconds to a second, and the short ones were drawn by chance. It is the same every time. */
void relay_crowded_session(const char *path, guint n_threads, guint n_waits);
