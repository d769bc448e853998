#include "capture/waits/calls.h"

#include <string.h>
#include <sys/syscall.h>

/* These are newer than some systems' headers. Every architecture gives them the same numbers. */
#define CALL_EPOLL_PWAIT2 441
#define CALL_FUTEX_WAITV 449
#define CALL_FUTEX_WAIT 455

static const unsigned char calls[FW_WAITS_CALLS] = {
    [SYS_futex] = FW_CALL_LOCKS_ADDRESS,
    [CALL_FUTEX_WAIT] = FW_CALL_LOCKS_ADDRESS,
    [CALL_FUTEX_WAITV] = FW_CALL_LOCKS,
    [SYS_semop] = FW_CALL_LOCKS,
    [SYS_semtimedop] = FW_CALL_LOCKS,
    [SYS_flock] = FW_CALL_LOCKS,
    [SYS_fcntl] = FW_CALL_LOCKS,

    [SYS_fsync] = FW_CALL_USES_DISK,
    [SYS_fdatasync] = FW_CALL_USES_DISK,
    [SYS_sync] = FW_CALL_USES_DISK,
    [SYS_syncfs] = FW_CALL_USES_DISK,
    [SYS_sync_file_range] = FW_CALL_USES_DISK,
    [SYS_msync] = FW_CALL_USES_DISK,
    [SYS_fallocate] = FW_CALL_USES_DISK,
    [SYS_ftruncate] = FW_CALL_USES_DISK,
    [SYS_getdents64] = FW_CALL_USES_DISK,
    [SYS_copy_file_range] = FW_CALL_USES_DISK,
    [SYS_io_getevents] = FW_CALL_USES_DISK,
    [SYS_io_pgetevents] = FW_CALL_USES_DISK,

    [SYS_read] = FW_CALL_USES_DESCRIPTOR,
    [SYS_readv] = FW_CALL_USES_DESCRIPTOR,
    [SYS_pread64] = FW_CALL_USES_DESCRIPTOR,
    [SYS_preadv] = FW_CALL_USES_DESCRIPTOR,
    [SYS_preadv2] = FW_CALL_USES_DESCRIPTOR,
    [SYS_write] = FW_CALL_USES_DESCRIPTOR,
    [SYS_writev] = FW_CALL_USES_DESCRIPTOR,
    [SYS_pwrite64] = FW_CALL_USES_DESCRIPTOR,
    [SYS_pwritev] = FW_CALL_USES_DESCRIPTOR,
    [SYS_pwritev2] = FW_CALL_USES_DESCRIPTOR,
    [SYS_sendfile] = FW_CALL_USES_DESCRIPTOR,

    [SYS_accept] = FW_CALL_AWAITS_PEER,
    [SYS_accept4] = FW_CALL_AWAITS_PEER,
    [SYS_connect] = FW_CALL_AWAITS_PEER,
    [SYS_recvfrom] = FW_CALL_AWAITS_PEER,
    [SYS_recvmsg] = FW_CALL_AWAITS_PEER,
    [SYS_recvmmsg] = FW_CALL_AWAITS_PEER,
    [SYS_sendto] = FW_CALL_AWAITS_PEER,
    [SYS_sendmsg] = FW_CALL_AWAITS_PEER,
    [SYS_sendmmsg] = FW_CALL_AWAITS_PEER,
    [SYS_splice] = FW_CALL_AWAITS_PEER,
    [SYS_vmsplice] = FW_CALL_AWAITS_PEER,
    [SYS_tee] = FW_CALL_AWAITS_PEER,
    [SYS_msgrcv] = FW_CALL_AWAITS_PEER,
    [SYS_msgsnd] = FW_CALL_AWAITS_PEER,
    [SYS_mq_timedreceive] = FW_CALL_AWAITS_PEER,
    [SYS_mq_timedsend] = FW_CALL_AWAITS_PEER,
    [SYS_epoll_pwait] = FW_CALL_AWAITS_PEER,
    [CALL_EPOLL_PWAIT2] = FW_CALL_AWAITS_PEER,
    [SYS_io_uring_enter] = FW_CALL_AWAITS_PEER,
    [SYS_pselect6] = FW_CALL_SELECTS,
    [SYS_ppoll] = FW_CALL_POLLS,

    [SYS_nanosleep] = FW_CALL_SLEEPS,
    [SYS_clock_nanosleep] = FW_CALL_SLEEPS,
    [SYS_rt_sigsuspend] = FW_CALL_SLEEPS,
    [SYS_rt_sigtimedwait] = FW_CALL_SLEEPS,

    [SYS_wait4] = FW_CALL_AWAITS_CHILD,
    [SYS_waitid] = FW_CALL_AWAITS_CHILD,
    /* With CLONE_VFORK, these two return when the child executes a program. */
    [SYS_clone] = FW_CALL_AWAITS_CHILD,
    [SYS_clone3] = FW_CALL_AWAITS_CHILD,

    [SYS_restart_syscall] = FW_CALL_RESTARTS,

/* Newer architectures have only the successors of these. */
#ifdef SYS_select
    [SYS_select] = FW_CALL_SELECTS,
    [SYS_poll] = FW_CALL_POLLS,
    [SYS_epoll_wait] = FW_CALL_AWAITS_PEER,
    [SYS_pause] = FW_CALL_SLEEPS,
    [SYS_vfork] = FW_CALL_AWAITS_CHILD,
#endif
};

void
fw_waits_list_calls(struct fw_waits_config *config)
{
  memcpy(config->calls, calls, sizeof calls);
}
