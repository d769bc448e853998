/* Mends what Valgrind does before the program runs, and so before it calls its tool. The linker's
 * --wrap puts these functions in the place of its own. */
#include "simulator/machine.h"
#include "simulator/restart.h"

#include <pub_tool_xarray.h>

#include <pub_tool_clientstate.h>

void __real_vgPlain_split_up_argv(Int argc, HChar **argv);
void __wrap_vgPlain_split_up_argv(Int argc, HChar **argv);
Int __real_vgPlain_mkstemp(const HChar *part_of_name, HChar *path);
Int __wrap_vgPlain_mkstemp(const HChar *part_of_name, HChar *path);
Int __real_vgPlain_unlink(const HChar *path);
Int __wrap_vgPlain_unlink(const HChar *path);

/* Reads the command line. Where the program has executed /proc/self/exe, that now means the
 * simulator, and an option has what it meant then. */
void
__wrap_vgPlain_split_up_argv(Int argc, HChar **argv)
{
  const HChar *program;

  __real_vgPlain_split_up_argv(argc, argv);
  program = fw_restart_text(FW_PROGRAM_OPTION);
  if (program && program[0])
    VG_(args_the_exename) = program;
}

/* Makes the files that stand in for /proc/self/cmdline and auxv. Valgrind would end the program if
 * TMPDIR is missing, read-only or full, so they are kept in memory. Their @path is empty. */
Int
__wrap_vgPlain_mkstemp(const HChar *part_of_name, HChar *path)
{
  Word fd = fw_syscall(__NR_memfd_create, (UWord)part_of_name, 0, 0);

  if (fd < 0)
    return __real_vgPlain_mkstemp(part_of_name, path);
  path[0] = '\0';
  return VG_(safe_fd)((Int)fd);
}

Int
__wrap_vgPlain_unlink(const HChar *path)
{
  return path[0] ? __real_vgPlain_unlink(path) : 0;
}
