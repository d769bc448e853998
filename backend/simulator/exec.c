#include "simulator/exec.h"

#include "simulator/channel.h"
#include "simulator/machine.h"

/* Valgrind's core has these, but does not declare them for tools. The first is --trace-children.
 * The second is its own test for setuid, setgid and file capabilities. */
extern Bool VG_(clo_trace_children);
extern Int VG_(check_executable)(Bool *is_setuid, const HChar *path, Bool allows_setuid);

#define MAY_EXECUTE 1 /* for access(2) */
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

static Bool
can_simulate(const HChar *path, UInt n_interpreters)
{
  HChar start[FIRST_LINE_BYTES] = "";
  Bool is_setuid = False;
  HChar *interpreter;
  UShort machine;

  VG_(check_executable)(&is_setuid, path, False);
  if (is_setuid || !read_start(path, start))
    return False;
  if (VG_(memcmp)(start, "\177ELF", 4) == 0) {
    VG_(memcpy)(&machine, start + ELF_MACHINE_OFFSET, sizeof machine);
    return start[ELF_CLASS_OFFSET] == ELF_CLASS_64 && machine == fw_machine_elf_number;
  }
  /* The exec of anything else but a script fails, with or without the simulator. */
  if (VG_(memcmp)(start, "#!", 2) != 0 || n_interpreters == MAX_INTERPRETERS)
    return True;
  interpreter = start + 2 + VG_(strspn)(start + 2, " \t");
  interpreter[VG_(strcspn)(interpreter, " \t\n")] = '\0';
  return can_simulate(interpreter, n_interpreters + 1);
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
    if (fw_syscall(__NR_access, (UWord)path, MAY_EXECUTE, 0) == 0)
      is_followed = can_simulate(path, 0);
  }
  if (!is_followed)
    fw_channel_send(FW_MESSAGE_UNFOLLOWED, NULL, 0, path, VG_(strlen)(path));
  VG_(clo_trace_children) = is_followed;
  fw_channel_pass_on(is_followed);
}
