#include "symbols/elf/elf-file.h"

#include "symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <libiberty/demangle.h>
#include <signal.h>
#include <sys/mman.h>

/* A mapped file that is cut short meanwhile, as by a linker that writes in place, reads as zeros.
 */
static void
on_bus_error(int number, siginfo_t *info, void *context)
{
  gsize page = getpagesize();

  if (info->si_code != BUS_ADRERR ||
      mmap((char *)info->si_addr - GPOINTER_TO_SIZE(info->si_addr) % page, page, PROT_READ,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
    signal(number, SIG_DFL);
}

Elf *
fw_elf_open(int fd)
{
  Elf *elf;

  elf_version(EV_CURRENT);
  sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
            NULL);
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

Elf_Scn *
fw_elf_section(Elf *elf, const char *name)
{
  GElf_Shdr header;
  size_t names;

  for (Elf_Scn *section = NULL;
       elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, &header) &&
        g_strcmp0(elf_strptr(elf, names, header.sh_name), name) == 0)
      return section;
  return NULL;
}

const char *
fw_elf_soname(Elf *elf)
{
  Elf_Scn *section = fw_elf_section(elf, ".dynamic");
  Elf_Data *data = elf_getdata(section, NULL);
  GElf_Shdr header;
  GElf_Dyn entry;

  for (int i = 0; data && gelf_getshdr(section, &header) && gelf_getdyn(data, i, &entry); i++)
    if (entry.d_tag == DT_SONAME)
      return elf_strptr(elf, header.sh_link, entry.d_un.d_val);
  return NULL;
}

char *
fw_readable_name(const char *symbol)
{
  g_autofree char *plain = g_strndup(symbol, MAX(strcspn(symbol, "@"), 1));
  g_autofree char *demangled = cplus_demangle(plain, DMGL_AUTO);

  return g_strconcat(demangled ? demangled : plain,
                     g_str_has_suffix(symbol, "@plt") ? "@plt" : NULL, NULL);
}
