/* Finds a fault of older kernels on 64-bit Arm. Needs the privileges to load BPF. */
#pragma once

#include "base/base.h"

/* Whether a thread would trap for ever at a watchpoint that has a BPF program. FALSE if the trial
 * cannot be made. Where it is TRUE, it takes a second. */
gboolean fw_bpf_watchpoint_hangs(void);
