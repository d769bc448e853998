/* Keeps Valgrind from reading debug information. The recording process does all naming and
 * unwinding, so reading it here would only cost time. Worse, Valgrind 3.19 ends the program when it
 * meets DWARF that it does not know, such as clang's.
 *
 * Valgrind has no option for this, so the linker's --wrap puts these functions in the place of its
 * own. Only following the allocator needs anything of a binary, and that is its symbol table. */
#include "simulator/allocator.h"

ULong __real_vgPlain_di_notify_mmap(Addr address, Bool allows_valgrind_files, Int fd);
ULong __wrap_vgPlain_di_notify_mmap(Addr address, Bool allows_valgrind_files, Int fd);
HChar *__real_vgPlain_getenv(const HChar *name);
HChar *__wrap_vgPlain_getenv(const HChar *name);
void __wrap_vgModuleLocal_read_debuginfo_dwarf3(void);
void __wrap_vgModuleLocal_read_callframe_info_dwarf3(void);

/* Reads the binary that was mapped at @address. */
ULong
__wrap_vgPlain_di_notify_mmap(Addr address, Bool allows_valgrind_files, Int fd)
{
  if (!fw_allocator_is_followed())
    return 0;
  return __real_vgPlain_di_notify_mmap(address, allows_valgrind_files, fd);
}

/* With this variable, Valgrind would start a download for each binary, as a child of the program,
 * and make the program wait for it. */
HChar *
__wrap_vgPlain_getenv(const HChar *name)
{
  return VG_(strcmp)(name, "DEBUGINFOD_URLS") == 0 ? NULL : __real_vgPlain_getenv(name);
}

/* Reads a binary's source lines. */
void
__wrap_vgModuleLocal_read_debuginfo_dwarf3(void)
{
}

/* Reads its unwind rules. */
void
__wrap_vgModuleLocal_read_callframe_info_dwarf3(void)
{
}
