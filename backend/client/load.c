#include "client/load.h"

#include "client/watch.h"
#include "isa/trap.h"

#include <elf.h>
#include <link.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

/* Resumes it until its next trap. FALSE if it ends instead. */
static gboolean
resume(FwLaunch *launch, enum __ptrace_request how)
{
  for (long signal = 0;; signal = WSTOPSIG(launch->wait_status)) {
    ptrace(how, launch->pid, NULL, signal);
    launch->has_ended = TEMP_FAILURE_RETRY(waitpid(launch->pid, &launch->wait_status, 0)) < 0 ||
                        !WIFSTOPPED(launch->wait_status);
    if (launch->has_ended || WSTOPSIG(launch->wait_status) == SIGTRAP)
      return !launch->has_ended;
  }
}

static gboolean
run_to(FwLaunch *launch, guint64 address)
{
  long code = ptrace(PTRACE_PEEKTEXT, launch->pid, address, NULL);
  struct user_regs_struct regs;
  struct iovec all = {&regs, sizeof regs};

  ptrace(PTRACE_POKETEXT, launch->pid, address, FW_WITH_TRAP(code));
  if (!resume(launch, PTRACE_CONT))
    return FALSE;
  ptrace(PTRACE_POKETEXT, launch->pid, address, code);
  ptrace(PTRACE_GETREGSET, launch->pid, NT_PRSTATUS, &all);
  FW_INSTRUCTION_POINTER(regs) = address;
  return ptrace(PTRACE_SETREGSET, launch->pid, NT_PRSTATUS, &all) == 0;
}

/* The loader calls this function for debuggers before it maps libraries, and again when they are
 * ready. */
static gboolean
run_loader(FwLaunch *launch)
{
  g_autoptr(FwImage) image = fw_image_of_process(launch->pid, NULL);
  guint64 hook = image ? fw_image_loader_symbol(image, "_dl_debug_state") : 0;
  guint64 state = hook ? fw_image_loader_symbol(image, "_r_debug") : 0;

  while (hook && run_to(launch, hook))
    if (!state ||
        (int)ptrace(PTRACE_PEEKDATA, launch->pid, state + offsetof(struct r_debug, r_state),
                    NULL) == RT_CONSISTENT ||
        !resume(launch, PTRACE_SINGLESTEP))
      break;
  return !launch->has_ended;
}

gboolean
fw_launch_load(FwLaunch *launch, GError **error)
{
  if (ptrace(PTRACE_SEIZE, launch->pid, NULL, PTRACE_O_EXITKILL | PTRACE_O_TRACEEXEC) != 0)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("“%s” cannot be stopped at its start to find its names: %s. Lower "
                     "kernel.yama.ptrace_scope to 1, or start it yourself and record it with -p."),
                   launch->path, g_strerror(errno));
  if (!fw_launch_release(launch, error))
    return FALSE;
  launch->is_traced = TRUE;
  launch->has_ended = TEMP_FAILURE_RETRY(waitpid(launch->pid, &launch->wait_status, 0)) < 0 ||
                      !WIFSTOPPED(launch->wait_status);
  return (!launch->has_ended && run_loader(launch)) ||
         fw_fail(error, FW_ERROR_TARGET,
                 _("“%s” ended while its libraries were being loaded. Check that it runs from a "
                   "shell."),
                 launch->path);
}
