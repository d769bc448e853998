#include "symbols/elf-file.h"

#include "symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <libiberty/demangle.h>

Elf *
fw_elf_open(int fd)
{
  Elf *elf;

  elf_version(EV_CURRENT);
  elf = fd >= 0 ? elf_begin(fd, ELF_C_READ_MMAP, NULL) : NULL;
  if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0))
    g_clear_pointer(&elf, elf_end);
  return elf;
}

char *
fw_elf_build_id(Elf *elf)
{
  const void *bytes;
  gssize length = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;

  return length > 1 ? fw_format_build_id(bytes, length) : NULL;
}

Elf *
fw_elf_open_debug(Elf *elf, const char *root)
{
  g_autofree char *build_id = fw_elf_build_id(elf);
  g_autofree char *path = build_id ? g_strdup_printf("%s/usr/lib/debug/.build-id/%.2s/%s.debug",
                                                     root, build_id, build_id + 2)
                                   : NULL;
  fw_autofd int fd = path ? fw_open_regular(path) : -1;

  return fw_elf_open(fd);
}

char *
fw_readable_name(const char *symbol)
{
  g_autofree char *plain = g_strndup(symbol, MAX(strcspn(symbol, "@"), 1));

  return cplus_demangle(plain, DMGL_AUTO) ?: g_steal_pointer(&plain);
}
