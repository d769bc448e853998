#include "simulator/exec.h"

#include "simulator/channel.h"
#include "simulator/machine.h"
#include "simulator/restart.h"

/* Valgrind's core has these, but does not declare them for tools. The first is --trace-children.
 * The second is its own test for setuid, setgid and file capabilities. */
extern Bool VG_(clo_trace_children);
extern Int VG_(check_executable)(Bool *is_setuid, const HChar *path, Bool allows_setuid);
extern const HChar *VG_(name_of_launcher);
extern Int VG_(cl_exec_fd);                        /* the program's file */
extern struct vki_rlimit VG_(client_rlimit_stack); /* which the program believes it has set */
extern SysRes VG_(mk_SysRes_Error)(UWord error);

SysRes __real_vgPlain_pre_exec_check(const HChar *path, Int *fd, Bool allows_setuid);
SysRes __wrap_vgPlain_pre_exec_check(const HChar *path, Int *fd, Bool allows_setuid);

/* For access(2). */
#define MAY_EXECUTE 1
#define MAY_READ 4

#define TOOL_FILE "/flamewatch-amd64-linux"
#define RLIMIT_FSIZE 1
#define LEAST_FILE_BYTES (64 * 1024UL)
#define ELF_CLASS_OFFSET 4
#define ELF_CLASS_64 2
#define ELF_MACHINE_OFFSET 18
/* The kernel's limits for "#!". */
#define FIRST_LINE_BYTES 256
#define MAX_INTERPRETERS 4

/* False if @address does not hold a path. */
static Bool
copy_path(Addr address, HChar *path)
{
  for (SizeT i = 0; i < VKI_PATH_MAX; i++) {
    Bool starts_page = i == 0 || VG_IS_PAGE_ALIGNED(address + i);

    if (starts_page && !VG_(am_is_valid_for_client)(address + i, 1, VKI_PROT_READ))
      return False;
    path[i] = *(const HChar *)(address + i);
    if (path[i] == '\0')
      return True;
  }
  return False;
}

/* @start has FIRST_LINE_BYTES, is zeroed, and ends with a NUL afterwards. */
static Bool
read_start(const HChar *path, HChar *start)
{
  Int fd = VG_(fd_open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);

  if (fd < 0)
    return False;
  VG_(read)(fd, start, FIRST_LINE_BYTES - 1);
  VG_(close)(fd);
  return True;
}

/* The interpreter that a script with this @start names, or NULL. It is cut out of @start. */
static const HChar *
find_interpreter(HChar *start)
{
  HChar *interpreter;

  if (VG_(memcmp)(start, "#!", 2) != 0)
    return NULL;
  interpreter = start + 2 + VG_(strspn)(start + 2, " \t");
  interpreter[VG_(strcspn)(interpreter, " \t\n")] = '\0';
  return interpreter;
}

/* 0 if @path may be executed, or else why not, as an errno. */
static UWord
execute_error(const HChar *path)
{
  return -fw_syscall(__NR_access, (UWord)path, MAY_EXECUTE, 0);
}

/* The same for the interpreter of @path, if that is a script. */
static UWord
interpreter_error(const HChar *path)
{
  HChar start[FIRST_LINE_BYTES] = "";
  const HChar *interpreter = read_start(path, start) ? find_interpreter(start) : NULL;

  return interpreter && interpreter[0] ? execute_error(interpreter) : 0;
}

/* Valgrind ends the program if an exec fails after passing this check, which the linker's --wrap
 * extends. With an @fd, Valgrind is loading the program, and reports a failure well enough. */
SysRes
__wrap_vgPlain_pre_exec_check(const HChar *path, Int *fd, Bool allows_setuid)
{
  SysRes result = __real_vgPlain_pre_exec_check(path, fd, allows_setuid);
  UWord error = fd || sr_isError(result) ? 0 : interpreter_error(path);

  return error ? VG_(mk_SysRes_Error)(error) : result;
}

static Bool
can_simulate(const HChar *path, UInt n_interpreters)
{
  HChar start[FIRST_LINE_BYTES] = "";
  Bool is_setuid = False;
  const HChar *interpreter;
  UShort machine;

  VG_(check_executable)(&is_setuid, path, False);
  if (is_setuid || !read_start(path, start))
    return False;
  if (VG_(memcmp)(start, "\177ELF", 4) == 0) {
    VG_(memcpy)(&machine, start + ELF_MACHINE_OFFSET, sizeof machine);
    return start[ELF_CLASS_OFFSET] == ELF_CLASS_64 && machine == fw_machine_elf_number;
  }
  /* The exec of anything else but a script fails, with or without the simulator. */
  interpreter = find_interpreter(start);
  if (!interpreter || n_interpreters == MAX_INTERPRETERS)
    return True;
  return can_simulate(interpreter, n_interpreters + 1);
}

/* The program may have changed its user, its root or its limits since Valgrind started. */
static Bool
can_start_again(void)
{
  static HChar tool[VKI_PATH_MAX + sizeof TOOL_FILE];
  struct vki_rlimit file_size;

  /* Valgrind writes the command line to a file, and would get SIGXFSZ. */
  if (VG_(getrlimit)(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < LEAST_FILE_BYTES)
    return False;
  VG_(snprintf)(tool, sizeof tool, "%s" TOOL_FILE, VG_(libdir));
  return execute_error(tool) == 0 && execute_error(VG_(name_of_launcher)) == 0 &&
         fw_syscall(__NR_access, (UWord) "/proc/self/maps", MAY_READ, 0) == 0;
}

/* To the kernel, /proc/self/exe is the simulator. If @path is that, the next Valgrind is told which
 * file the program means. */
static void
pass_on_own_file(const HChar *path)
{
  static HChar own_file[VKI_PATH_MAX];
  HChar link[sizeof "/proc/self/fd/-2147483648"];
  HChar start[FIRST_LINE_BYTES] = "";
  SSizeT length = 0;

  VG_(sprintf)(link, "/proc/%d/exe", VG_(getpid)());
  if (VG_(strcmp)(path, link) == 0 || VG_(strcmp)(path, "/proc/self/exe") == 0) {
    VG_(sprintf)(link, "/proc/self/fd/%d", VG_(cl_exec_fd));
    /* For a script, Valgrind has that file, and not the interpreter which is meant. */
    if (read_start(link, start) && !find_interpreter(start))
      length = VG_(readlink)(link, own_file, sizeof own_file - 1);
  }
  own_file[FW_MAX(length, 0)] = '\0';
  fw_restart_set_text(FW_PROGRAM_OPTION, own_file);
}

/* Valgrind only pretends to set this limit, so "ulimit -s unlimited; ./program" would not work. */
static void
pass_on_stack_limit(void)
{
  const struct vki_rlimit *limit = &VG_(client_rlimit_stack);

  VG_(setrlimit)(VKI_RLIMIT_STACK, limit);
  fw_restart_set_number("--main-stacksize", FW_MIN(limit->rlim_cur, FW_SIMULATED_MAIN_STACK_BYTES));
}

void
fw_exec_prepare(Int folder_fd, Addr address)
{
  static HChar given[VKI_PATH_MAX];
  static HChar path[VKI_PATH_MAX + sizeof "/proc/self/fd/-2147483648/"];
  Bool is_followed = True;

  if (copy_path(address, given)) {
    if (given[0] == '/' || folder_fd == VKI_AT_FDCWD)
      VG_(strcpy)(path, given);
    else
      VG_(sprintf)(path, "/proc/self/fd/%d%s%s", folder_fd, given[0] ? "/" : "", given);
    /* An exec of what is not there just fails, as when a shell searches its PATH. */
    if (execute_error(path) == 0 && interpreter_error(path) == 0)
      is_followed = can_simulate(path, 0) && can_start_again();
    pass_on_own_file(path);
  }
  pass_on_stack_limit();
  if (!is_followed)
    fw_channel_send(FW_MESSAGE_UNFOLLOWED, NULL, 0, path, VG_(strlen)(path));
  VG_(clo_trace_children) = is_followed;
  fw_channel_pass_on(is_followed);
}
