/* Who the running thread is. Asking the kernel for each sample would cost more than the rest of the
 * sample, so the answer is kept until another thread runs, or the program makes a system call. */
#pragma once

#include "simulator/core.h"

typedef struct {
  UInt pid, tid, uid, gid;
  HChar name[16];
} FwIdentity;

const FwIdentity *fw_identity(void);
void fw_identity_forget(void);
