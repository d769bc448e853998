/* Where a trap comes before the access, the kernel has to step the thread over its instruction.
 * Before Linux 6.6 it left that out if the event had a BPF program ("hw_breakpoint: fix
 * single-stepping when using bpf_overflow_handler"). Distributions have taken that fix without
 * changing their version numbers, so a child process tries it, with a limit on its CPU time. */
#include "capture/watch/stepping.h"

#include "model/perf-abi.h"
#include "model/watch.h"

#include <bpf/bpf.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* A program that drops every sample. */
static int
load_program(void)
{
  static const struct bpf_insn return_zero[] = {
      {.code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = 0},
      {.code = BPF_JMP | BPF_EXIT},
  };

  return bpf_prog_load(BPF_PROG_TYPE_PERF_EVENT, "fw_stepping", "GPL", return_zero,
                       G_N_ELEMENTS(return_zero), NULL);
}

static void
write_watched_variable(int program_fd)
{
  static volatile guint64 variable;
  const struct rlimit one_second = {.rlim_cur = 1, .rlim_max = 1};
  struct perf_event_attr attr = {
      .size = sizeof attr,
      .type = PERF_TYPE_BREAKPOINT,
      .bp_type = FW_ACCESS_WRITE,
      .bp_addr = (guintptr)&variable,
      .bp_len = sizeof variable,
      .sample_period = 1,
      .exclude_kernel = 1,
  };
  int event_fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

  if (event_fd >= 0 && ioctl(event_fd, PERF_EVENT_IOC_SET_BPF, program_fd) == 0 &&
      setrlimit(RLIMIT_CPU, &one_second) == 0)
    variable = 1;
}

gboolean
fw_bpf_watchpoint_hangs(void)
{
  fw_autofd int program_fd = load_program();
  int status = 0;
  pid_t child;

  if (program_fd < 0)
    return FALSE;
  child = fork();
  if (child == 0) {
    write_watched_variable(program_fd);
    _exit(0);
  }
  if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child)
    return FALSE;
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}
