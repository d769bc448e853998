/* The dynamic loader has a hook for debuggers: it calls the empty function _dl_debug_state() before
 * it maps libraries, and again when they are ready. _r_debug.r_state tells the two calls apart. So
 * the program is run from one call to the next with a breakpoint. The
 * breakpoint is removed at every stop, so its code is unchanged when it is released. A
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

/* Resumes the program until its next trap, and passes other signals on to it. Returns FALSE if it
 * ends instead. */
static gboolean
resume(int pid, enum __ptrace_request how)
{
  siginfo_t stop = {0};

  do {
    /* Above the signal's number, the status tells of a stop that is no signal's delivery. */
    ptrace(how, pid, NULL, stop.si_status < NSIG ? (long)stop.si_status : 0);
    if (TEMP_FAILURE_RETRY(waitid(P_PID, pid, &stop, WEXITED | WSTOPPED | WNOWAIT | __WALL)) != 0 ||
        stop.si_code != CLD_TRAPPED)
      return FALSE;
  } while (stop.si_status != SIGTRAP);
  return TRUE;
}

/* Leaves the command just before the instruction at @address. */
static gboolean
run_to(int pid, guint64 address)
{
  long code = ptrace(PTRACE_PEEKTEXT, pid, address, NULL);
  struct user_regs_struct registers;
  struct iovec vector = {.iov_base = &registers, .iov_len = sizeof registers};

  ptrace(PTRACE_POKETEXT, pid, address, fw_isa_host_with_breakpoint(code));
  if (!resume(pid, PTRACE_CONT))
    return FALSE;
  ptrace(PTRACE_POKETEXT, pid, address, code);
  /* On some architectures the trap leaves the instruction pointer after the breakpoint. */
  ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &vector);
  fw_isa_host_set_ip(&registers, address);
  return ptrace(PTRACE_SETREGSET, pid, NT_PRSTATUS, &vector) == 0;
}

/* @r_debug is the address of the loader's state, or 0 if it has no such symbol. */
static gboolean
are_libraries_ready(int pid, guint64 r_debug)
{
  long word;

  if (!r_debug)
    return TRUE;
  word = ptrace(PTRACE_PEEKDATA, pid, r_debug + offsetof(struct r_debug, r_state), NULL);
  return (int)word == RT_CONSISTENT;
}

gboolean
fw_run_loader(int pid)
{
  g_autoptr(FwImage) image = fw_image_of_process(pid, NULL);
  guint64 hook = image ? fw_image_loader_symbol(image, "_dl_debug_state") : 0;
  guint64 r_debug;

  if (!hook)
    return TRUE;
  r_debug = fw_image_loader_symbol(image, "_r_debug");
  while (run_to(pid, hook)) {
    if (are_libraries_ready(pid, r_debug))
      return TRUE;
    /* Without a step past the hook, the next breakpoint would trap at once. */
    if (!resume(pid, PTRACE_SINGLESTEP))
      break;
  }
  return FALSE;
}
