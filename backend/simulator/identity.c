#include "simulator/identity.h"

#include "simulator/machine.h"

static FwIdentity identity;
static ThreadId known_thread = VG_INVALID_THREADID;

const FwIdentity *
fw_identity(void)
{
  if (known_thread == VG_(get_running_tid)())
    return &identity;
  known_thread = VG_(get_running_tid)();
  identity = (FwIdentity){
      .pid = VG_(getpid)(),
      .tid = VG_(gettid)(),
      .uid = fw_syscall(__NR_getuid, 0, 0, 0),
      .gid = fw_syscall(__NR_getgid, 0, 0, 0),
  };
  fw_syscall(__NR_prctl, VKI_PR_GET_NAME, (UWord)identity.name, 0);
  return &identity;
}

void
fw_identity_forget(void)
{
  known_thread = VG_INVALID_THREADID;
}
