#include "recorder/confine.h"

#include "model/perf-abi.h"

#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>

static const char *const allowed_calls[] = {
    /* Files. */
    "read",
    "pread64",
    "write",
    "writev",
    "pwrite64",
    "lseek",
    "close",
    "fcntl",
    "ftruncate",
    "fsync",
    "fdatasync",
    "getdents64",
    "open",
    "openat",
    "openat2",
    "stat",
    "lstat",
    "fstat",
    "newfstatat",
    "statx",
    "fstatfs",
    "access",
    "faccessat",
    "faccessat2",
    "readlink",
    "readlinkat",
    "unlink",
    "unlinkat",
    "fchmod",
    "fchown",
    "getcwd",
    "memfd_create",

    /* Memory. */
    "brk",
    "mmap",
    "mremap",
    "munmap",
    "mprotect",
    "madvise",

    /* Threads. */
    "futex",
    "set_robust_list",
    "rseq",
    "sched_getaffinity",
    "sched_yield",
    "sched_getattr",
    "sched_setattr",
    "exit",
    "exit_group",
    "restart_syscall",

    /* Signals. */
    "rt_sigaction",
    "rt_sigprocmask",
    "rt_sigreturn",
    "sigaltstack",

    /* The rings, and the sockets to the helper and the broker. */
    "poll",
    "ppoll",
    "sendmsg",
    "recvmsg",
    "getsockopt",

    /* Time, and facts about this process and machine. */
    "clock_gettime",
    "clock_nanosleep",
    "nanosleep",
    "gettimeofday",
    "getpid",
    "gettid",
    "getuid",
    "geteuid",
    "getrandom",
    "sysinfo",
    "uname",
};

/* Returns 0, or a negative error number. */
static int
add_rules(scmp_filter_ctx filter)
{
  const struct {
    int call;
    struct scmp_arg_cmp only_if;
  } limited_calls[] = {
      {.call = SCMP_SYS(clone), .only_if = SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD)},
      {.call = SCMP_SYS(ioctl), .only_if = SCMP_A1(SCMP_CMP_EQ, PERF_EVENT_IOC_ENABLE, 0)},
      {.call = SCMP_SYS(ioctl), .only_if = SCMP_A1(SCMP_CMP_EQ, PERF_EVENT_IOC_DISABLE, 0)},
      {.call = SCMP_SYS(prctl), .only_if = SCMP_A0(SCMP_CMP_EQ, PR_SET_NAME, 0)},
      {.call = SCMP_SYS(tgkill), .only_if = SCMP_A0(SCMP_CMP_EQ, getpid(), 0)},
  };

  for (guint i = 0; i < G_N_ELEMENTS(allowed_calls); i++) {
    /* A call that this architecture lacks has a number that libseccomp skips. */
    int call = seccomp_syscall_resolve_name(allowed_calls[i]);
    int status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0);

    if (status != 0)
      return status;
  }
  for (guint i = 0; i < G_N_ELEMENTS(limited_calls); i++) {
    int status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, limited_calls[i].call, 1,
                                  limited_calls[i].only_if);

    if (status != 0)
      return status;
  }
  return 0;
}

gboolean
fw_confine(GError **error)
{
  /* On this error, libraries fall back to an older call, such as from clone3() to clone(). */
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
  int status = add_rules(filter);

  if (status == 0)
    status = seccomp_load(filter);
  seccomp_release(filter);
  if (status != 0)
    return fw_fail(error, FW_ERROR_FAILED,
                   _("The recorder could not confine itself: %s. Use a kernel with "
                     "CONFIG_SECCOMP_FILTER."),
                   g_strerror(-status));
  return TRUE;
}
