#include "recorder/confine.h"

#include "model/perf-abi.h"

#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>

static const char *const allowed[] = {
    "read",          "pread64",
    "write",         "writev",
    "pwrite64",      "lseek",
    "close",         "fcntl",
    "ftruncate",     "fsync",
    "fdatasync",     "getdents64",
    "open",          "openat",
    "openat2",       "stat",
    "lstat",         "fstat",
    "newfstatat",    "statx",
    "fstatfs",       "access",
    "faccessat",     "faccessat2",
    "readlink",      "readlinkat",
    "unlink",        "unlinkat",
    "fchmod",        "fchown",
    "getcwd",        "memfd_create",

    "brk",           "mmap",
    "mremap",        "munmap",
    "mprotect",      "madvise",

    "futex",         "set_robust_list",
    "rseq",          "sched_getaffinity",
    "sched_yield",   "sched_getattr",
    "sched_setattr", "exit",
    "exit_group",    "restart_syscall",

    "rt_sigaction",  "rt_sigprocmask",
    "rt_sigreturn",  "sigaltstack",

    "poll",          "ppoll",
    "sendmsg",       "recvmsg",
    "getsockopt",

    "clock_gettime", "clock_nanosleep",
    "nanosleep",     "gettimeofday",
    "getpid",        "gettid",
    "getuid",        "geteuid",
    "getrandom",     "sysinfo",
    "uname",
};

gboolean
fw_confine(GError **error)
{
  /* Libraries take this error as a reason to do without, as clone3() does in favour of clone(). */
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
  const struct {
    int call;
    struct scmp_arg_cmp only;
  } limited[] = {
      {SCMP_SYS(clone), SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD)},
      {SCMP_SYS(ioctl), SCMP_A1(SCMP_CMP_EQ, PERF_EVENT_IOC_ENABLE)},
      {SCMP_SYS(ioctl), SCMP_A1(SCMP_CMP_EQ, PERF_EVENT_IOC_DISABLE)},
      {SCMP_SYS(prctl), SCMP_A0(SCMP_CMP_EQ, PR_SET_NAME)},

      {SCMP_SYS(tgkill), SCMP_A0(SCMP_CMP_EQ, getpid())},
  };
  int status = 0;

  /* A call that this architecture lacks has a number that libseccomp skips. */
  for (guint i = 0; i < G_N_ELEMENTS(allowed) && status == 0; i++)
    status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(allowed[i]), 0);
  for (guint i = 0; i < G_N_ELEMENTS(limited) && status == 0; i++)
    status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, limited[i].call, 1, limited[i].only);
  status = status ? status : seccomp_load(filter);
  seccomp_release(filter);
  return status == 0 || fw_fail(error, FW_ERROR_FAILED,
                                _("The recorder could not confine itself: %s. Use a kernel with "
                                  "CONFIG_SECCOMP_FILTER."),
                                g_strerror(-status));
}
