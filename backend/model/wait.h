/* What a sample of the `waits` event says. Such a sample is one time that a thread spent off the
 * CPU. Its time is the wait's start, its duration is the wait's own length, and its period is the
 * time that it stands for. The time until the wakeup, and the time from there until the thread
 * runs, are separate samples with the same stack.
 *
 * BPF programs include this file, so it includes nothing. */
#pragma once

/* The name of the event, and that of the waits together with the CPU's clock. */
#define FW_WAITS "waits"
#define FW_WALL_CLOCK "wall-clock"

/* Every wait of this length or more is kept. A shorter one may be drawn by chance, in proportion to
 * its length, and then has this period. */
#define FW_WAIT_ALWAYS_KEPT_NS 1000000ULL

/* Sessions store these numbers. */
typedef enum {
  FW_WAIT_NO_REASON, /* never stored: what fw_profile_value() gives for a sample without one */
  FW_WAIT_LOCK,      /* a futex or a file lock */
  FW_WAIT_IO,        /* a disk */
  FW_WAIT_POLL,      /* a peer: a socket, a pipe or a terminal */
  FW_WAIT_SLEEP,
  FW_WAIT_CHILD,
  FW_WAIT_CPU, /* it could run, but had no CPU */
  FW_WAIT_OTHER,
  FW_N_WAIT_REASONS,
} FwWaitReason;

/* The flags of FW_FIELD_WAIT_CUT. With either, the duration is only the part that was recorded. */
enum { FW_WAIT_BEGAN_BEFORE = 1, FW_WAIT_UNFINISHED = 2 };
