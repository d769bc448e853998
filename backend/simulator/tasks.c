#include "simulator/tasks.h"

#include "simulator/accesses.h"
#include "simulator/allocator.h"
#include "simulator/channel.h"
#include "simulator/countdown.h"
#include "simulator/exec.h"
#include "simulator/hierarchy.h"
#include "simulator/identity.h"
#include "simulator/machine.h"

#include <pub_tool_xarray.h>

#include <pub_tool_clientstate.h>

/* A child inherits its parent's mappings and blocks as they are at the fork. So the parent must say
 * nothing more until the child has announced itself. It waits for the child to close this pipe. */
static Int fork_pipe[2] = {-1, -1};
static FwForkMessage forking_thread;

/* Valgrind puts a library of its own at the front of LD_PRELOAD, which only other tools need. */
static void
remove_preloaded_library(void)
{
  const HChar ending[] = "-linux.so";
  HChar *list = VG_(getenv)("LD_PRELOAD");
  HChar *library = list ? VG_(strstr)(list, "/vgpreload_core-") : NULL;
  HChar *rest = library ? VG_(strstr)(library, ending) : NULL;

  if (!rest)
    return;
  rest += VG_(strlen)(ending);
  if (*rest == ':')
    rest++;
  VG_(memmove)(list, rest, VG_(strlen)(rest) + 1);
}

/* Appends as much of @argument as fits after the first @length of @bytes. Returns the new length.
 */
static SizeT
append_argument(HChar *bytes, SizeT length, const HChar *argument)
{
  SizeT added = FW_MIN(VG_(strlen)(argument) + 1, FW_MESSAGE_ARGUMENT_BYTES - length);

  VG_(memcpy)(bytes + length, argument, added);
  return length + added;
}

static void
send_program(void)
{
  static HChar bytes[FW_MESSAGE_ARGUMENT_BYTES];
  SizeT length = append_argument(bytes, 0, VG_(args_the_exename));

  for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)); i++)
    length = append_argument(bytes, length, *(HChar **)VG_(indexXA)(VG_(args_for_client), i));
  fw_channel_send(FW_MESSAGE_PROGRAM, NULL, 0, bytes, length);
}

void
fw_tasks_start_program(void)
{
  remove_preloaded_library();
  /* The kernel has named the process after the simulator. */
  fw_syscall(__NR_prctl, VKI_PR_SET_NAME, (UWord)VG_(basename)(VG_(args_the_exename)), 0);
  send_program();
  fw_channel_flush();
}

static void
on_resume(ThreadId thread, ULong n_blocks_run)
{
  fw_accesses_resume(thread);
  fw_allocator_switch_to(thread);
  fw_channel_flush_if_due();
}

static void
on_pause(ThreadId thread, ULong n_blocks_run)
{
  fw_countdown_pause();
}

static void
on_thread_exit(ThreadId thread)
{
  fw_hierarchy_end_thread(thread);
  fw_allocator_end_thread(thread);
  fw_channel_send(FW_MESSAGE_THREAD_EXIT, NULL, 0, NULL, 0);
}

static void
close_pipe_end(UInt end)
{
  if (fork_pipe[end] >= 0)
    VG_(close)(fork_pipe[end]);
  fork_pipe[end] = -1;
}

static void
close_fork_pipe(void)
{
  close_pipe_end(0);
  close_pipe_end(1);
}

static void
before_fork(ThreadId thread)
{
  forking_thread = (FwForkMessage){.parent_pid = VG_(getpid)(), .parent_tid = VG_(gettid)()};
  fw_channel_flush();
  VG_(pipe)(fork_pipe);
}

static void
after_fork_in_parent(ThreadId thread)
{
  HChar nothing;

  close_pipe_end(1);
  VG_(read)(fork_pipe[0], &nothing, 1);
  close_pipe_end(0);
}

static void
after_fork_in_child(ThreadId thread)
{
  fw_channel_send(FW_MESSAGE_FORK, &forking_thread, sizeof forking_thread, NULL, 0);
  fw_channel_flush();
  close_fork_pipe();
  for (ThreadId other = 0; other < VG_N_THREADS; other++) {
    if (other != thread) {
      fw_hierarchy_end_thread(other);
      fw_allocator_end_thread(other);
    }
  }
  fw_identity_forget();
  fw_accesses_restart();
}

static void
before_syscall(ThreadId thread, UInt number, UWord *arguments, UInt n_arguments)
{
  if (number != __NR_execve && number != __NR_execveat)
    return;
  fw_accesses_send_totals();
  if (number == __NR_execve)
    fw_exec_prepare(VKI_AT_FDCWD, arguments[0]);
  else
    fw_exec_prepare((Int)arguments[0], arguments[1]);
  fw_channel_flush();
}

static void
after_syscall(ThreadId thread, UInt number, UWord *arguments, UInt n_arguments, SysRes result)
{
  fw_identity_forget();
  /* After a fork that failed, neither of the other two has run. */
  close_fork_pipe();
}

void
fw_tasks_follow(void)
{
  VG_(track_start_client_code)(on_resume);
  VG_(track_stop_client_code)(on_pause);
  VG_(track_pre_thread_ll_exit)(on_thread_exit);
  VG_(atfork)(before_fork, after_fork_in_parent, after_fork_in_child);
  VG_(needs_syscall_wrapper)(before_syscall, after_syscall);
}
