#include "symbols/elf/files.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

int
fw_open_regular(const char *path)
{
  fw_autofd int handle = open(path, O_PATH | O_CLOEXEC);

  return fw_reopen_regular(handle);
}

int
fw_open_own_vdso(void)
{
  const ElfW(Ehdr) *header = GSIZE_TO_POINTER(getauxval(AT_SYSINFO_EHDR));
  fw_autofd int fd = -1;
  gsize size;

  if (!header)
    return -1;
  /* The section headers are the last thing in the image. */
  size = header->e_shoff + (gsize)header->e_shnum * header->e_shentsize;
  fd = memfd_create("vdso", MFD_CLOEXEC);
  if (fd < 0 || write(fd, header, size) != (gssize)size)
    return -1;
  return fw_steal_fd(&fd);
}

char *
fw_format_build_id(const guint8 *bytes, gsize length)
{
  GString *hex = g_string_new(NULL);

  for (gsize i = 0; i < length; i++)
    g_string_append_printf(hex, "%02x", bytes[i]);
  return g_string_free(hex, FALSE);
}
