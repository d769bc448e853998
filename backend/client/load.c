/* The dynamic loader has a hook for debuggers: it calls the empty function _dl_debug_state() before
 * it maps libraries, and again when they are ready. _r_debug.r_state tells the two calls apart. So
 * the command is traced through its exec, and run from one call to the next with a breakpoint. The
 * breakpoint is removed at every stop, so the command's code is unchanged when it is released. A
 * program without a loader stays where its exec left it. */
#include "client/load.h"

#include "client/image.h"
#include "isa/isa.h"

#include <elf.h>
#include <link.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

/* Returns FALSE if the command ends instead. */
static gboolean
wait_for_stop(FwLaunch *launch)
{
  int waited = TEMP_FAILURE_RETRY(waitpid(launch->pid, &launch->wait_status, 0));

  launch->has_ended = waited < 0 || !WIFSTOPPED(launch->wait_status);
  return !launch->has_ended;
}

/* Resumes the command until its next trap, and passes other signals on to it. Returns FALSE if it
 * ends instead. */
static gboolean
resume(FwLaunch *launch, enum __ptrace_request how)
{
  long signal = 0;

  do {
    ptrace(how, launch->pid, NULL, signal);
    if (!wait_for_stop(launch))
      return FALSE;
    signal = WSTOPSIG(launch->wait_status);
  } while (signal != SIGTRAP);
  return TRUE;
}

/* Leaves the command just before the instruction at @address. */
static gboolean
run_to(FwLaunch *launch, guint64 address)
{
  long code = ptrace(PTRACE_PEEKTEXT, launch->pid, address, NULL);
  struct user_regs_struct registers;
  struct iovec vector = {.iov_base = &registers, .iov_len = sizeof registers};

  ptrace(PTRACE_POKETEXT, launch->pid, address, fw_isa_host_with_breakpoint(code));
  if (!resume(launch, PTRACE_CONT))
    return FALSE;
  ptrace(PTRACE_POKETEXT, launch->pid, address, code);
  /* On some architectures the trap leaves the instruction pointer after the breakpoint. */
  ptrace(PTRACE_GETREGSET, launch->pid, NT_PRSTATUS, &vector);
  fw_isa_host_set_ip(&registers, address);
  return ptrace(PTRACE_SETREGSET, launch->pid, NT_PRSTATUS, &vector) == 0;
}

/* @r_debug is the address of the loader's state, or 0 if it has no such symbol. */
static gboolean
are_libraries_ready(const FwLaunch *launch, guint64 r_debug)
{
  long word;

  if (!r_debug)
    return TRUE;
  word = ptrace(PTRACE_PEEKDATA, launch->pid, r_debug + offsetof(struct r_debug, r_state), NULL);
  return (int)word == RT_CONSISTENT;
}

static void
run_loader(FwLaunch *launch)
{
  g_autoptr(FwImage) image = fw_image_of_process(launch->pid, NULL);
  guint64 hook, r_debug;

  if (!image)
    return;
  hook = fw_image_loader_symbol(image, "_dl_debug_state");
  if (!hook)
    return;
  r_debug = fw_image_loader_symbol(image, "_r_debug");
  while (run_to(launch, hook)) {
    if (are_libraries_ready(launch, r_debug))
      return;
    /* Without a step past the hook, the next breakpoint would trap at once. */
    if (!resume(launch, PTRACE_SINGLESTEP))
      return;
  }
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
  if (wait_for_stop(launch))
    run_loader(launch);
  if (launch->has_ended)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("“%s” ended while its libraries were being loaded. Check that it runs from a "
                     "shell."),
                   launch->path);
  return TRUE;
}
