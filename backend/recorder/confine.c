#include "recorder/confine.h"

#include "model/perf-abi.h"
#include "system/processes.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static const char *const allowed_calls[] = {
    /* Files. */
    "read",
    "pread64",
    "write",
    "writev",
    "pwrite64",
    "lseek",
    "close",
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
    NULL,
};

/* What SQLite, GLib and the C library need. Several other commands make the kernel send a signal:
 * F_SETOWN and F_SETSIG choose which and to whom, and F_SETLEASE, F_NOTIFY and F_SETFL with O_ASYNC
 * set it off. On a terminal, O_ASYNC alone signals the job in the foreground. */
static const int allowed_fcntl_commands[] = {
    F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_GETLK, F_SETLK, F_SETLKW,
};

/* @names ends with NULL. Like the next function, it returns 0 or a negative error number. */
static int
allow_calls(scmp_filter_ctx filter, const char *const *names)
{
  for (; *names; names++) {
    /* A call that this architecture lacks has a number that libseccomp skips. */
    int status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(*names), 0);

    if (status != 0)
      return status;
  }
  return 0;
}

static int
allow_limited_calls(scmp_filter_ctx filter)
{
  const struct {
    int call;
    struct scmp_arg_cmp only_if;
  } limited_calls[] = {
      {.call = SCMP_SYS(clone), .only_if = SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD)},
      {.call = SCMP_SYS(ioctl), .only_if = SCMP_A1(SCMP_CMP_EQ, PERF_EVENT_IOC_ENABLE, 0)},
      {.call = SCMP_SYS(ioctl), .only_if = SCMP_A1(SCMP_CMP_EQ, PERF_EVENT_IOC_DISABLE, 0)},
      /* Without capabilities, this can only aim a watchpoint at user space. */
      {.call = SCMP_SYS(ioctl),
       .only_if = SCMP_A1(SCMP_CMP_EQ, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, 0)},
      {.call = SCMP_SYS(prctl), .only_if = SCMP_A0(SCMP_CMP_EQ, PR_SET_NAME, 0)},
      {.call = SCMP_SYS(tgkill), .only_if = SCMP_A0(SCMP_CMP_EQ, getpid(), 0)},
  };

  for (guint i = 0; i < G_N_ELEMENTS(limited_calls); i++) {
    int status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, limited_calls[i].call, 1,
                                  limited_calls[i].only_if);

    if (status != 0)
      return status;
  }
  for (guint i = 0; i < G_N_ELEMENTS(allowed_fcntl_commands); i++) {
    int status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), 1,
                                  SCMP_A1(SCMP_CMP_EQ, allowed_fcntl_commands[i], 0));

    if (status != 0)
      return status;
  }
  return 0;
}

/* seccomp cannot see which path is opened, so it cannot keep us out of /proc/PID/mem. Landlock can:
 * a process in any domain fails the kernel's ptrace check against all processes outside it. That
 * check guards "mem", "environ", "maps", "fd" and "root". The recorder gets the two that it needs
 * from the broker, and "stat", "status" and "comm" stay readable.
 *
 * A domain must forbid something, so this one forbids making block devices. A kernel without
 * Landlock still records. */
static void
enter_landlock_domain(void)
{
  struct landlock_ruleset_attr attr = {.handled_access_fs = LANDLOCK_ACCESS_FS_MAKE_BLOCK};
  fw_autofd int ruleset = (int)syscall(SYS_landlock_create_ruleset, &attr, sizeof attr, 0);

  if (ruleset >= 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
    syscall(SYS_landlock_restrict_self, ruleset, 0);
}

static gboolean
load_seccomp_filter(const char *const *further_calls, GError **error)
{
  /* On this error, libraries fall back to an older call, such as from clone3() to clone(). */
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
  int status = allow_calls(filter, allowed_calls);

  if (status == 0)
    status = allow_limited_calls(filter);
  if (status == 0 && further_calls)
    status = allow_calls(filter, further_calls);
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

gboolean
fw_confine(const char *const *further_calls, GError **error)
{
  /* With hidepid, the same check guards all of /proc/PID, and the target would seem to have ended.
   */
  if (!fw_proc_hides_processes())
    enter_landlock_domain();
  return load_seccomp_filter(further_calls, error);
}
