#include "symbols/elf/elf-file.h"

#include "symbols/elf/files.h"
#include "symbols/elf/truncation.h"

#include <elfutils/libdwelf.h>
#include <libiberty/demangle.h>

/* The path of a debug file uses the first byte for a folder and the rest for a name. */
#define MIN_BUILD_ID_BYTES 2

Elf *
fw_elf_open(int fd)
{
  Elf *elf;

  elf_version(EV_CURRENT);
  if (fd < 0)
    return NULL;
  fw_truncation_begin_open();
  elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
  /* Once libelf has all of the file, it never reads from the descriptor. */
  if (elf && (elf_kind(elf) != ELF_K_ELF || !elf_rawfile(elf, NULL)))
    g_clear_pointer(&elf, elf_end);
  fw_truncation_end_open(elf, elf);
  return elf;
}

void
fw_elf_close(Elf *elf)
{
  if (!elf)
    return;
  fw_truncation_release(elf);
  elf_end(elf);
}

char *
fw_elf_build_id(Elf *elf)
{
  const void *bytes;
  gssize length;

  if (!elf)
    return NULL;
  length = dwelf_elf_gnu_build_id(elf, &bytes);
  return length >= MIN_BUILD_ID_BYTES ? fw_format_build_id(bytes, length) : NULL;
}

Elf_Scn *
fw_elf_section(Elf *elf, const char *name)
{
  size_t names;

  if (elf_getshdrstrndx(elf, &names) != 0)
    return NULL;
  for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
    GElf_Shdr header;

    if (gelf_getshdr(section, &header) &&
        g_strcmp0(elf_strptr(elf, names, header.sh_name), name) == 0)
      return section;
  }
  return NULL;
}

const char *
fw_elf_soname(Elf *elf)
{
  Elf_Scn *section = fw_elf_section(elf, ".dynamic");
  Elf_Data *data = elf_getdata(section, NULL);
  GElf_Shdr header;
  GElf_Dyn entry;

  if (!data || !gelf_getshdr(section, &header))
    return NULL;
  for (int i = 0; gelf_getdyn(data, i, &entry); i++)
    if (entry.d_tag == DT_SONAME)
      return elf_strptr(elf, header.sh_link, entry.d_un.d_val);
  return NULL;
}

const FwIsa *
fw_elf_isa(Elf *elf)
{
  GElf_Ehdr header;

  return gelf_getehdr(elf, &header) ? fw_isa_for_elf(header.e_machine) : NULL;
}

char *
fw_readable_name(const char *symbol)
{
  /* A version follows an "@". A name that starts with one keeps it, so that it is not empty. */
  g_autofree char *plain = g_strndup(symbol, MAX(strcspn(symbol, "@"), 1));
  g_autofree char *demangled = cplus_demangle(plain, DMGL_AUTO);
  const char *suffix = g_str_has_suffix(symbol, FW_PLT_SUFFIX) ? FW_PLT_SUFFIX : "";

  return g_strconcat(demangled ? demangled : plain, suffix, NULL);
}

char *
fw_readable_signature(const char *symbol)
{
  /* The compiler's copies and pieces of a function add a suffix to its mangled name. */
  g_autofree char *plain = g_strndup(symbol, strcspn(symbol, ".@"));
  char *demangled = g_str_has_prefix(plain, "_Z") && !g_str_has_suffix(symbol, FW_PLT_SUFFIX)
                        ? cplus_demangle(plain, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI)
                        : NULL;

  return demangled ? demangled : fw_readable_name(symbol);
}

gboolean
fw_elf_has_unreadable_zstd(Elf *elf)
{
  const guint zstd = 2; /* ELFCOMPRESS_ZSTD */
  static const char *const names[] = {".debug_info", ".debug_line"};

  /* libdw has unpacked the sections that it could. */
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    Elf_Scn *section = fw_elf_section(elf, names[i]);
    GElf_Chdr header;

    if (section && gelf_getchdr(section, &header) && header.ch_type == zstd)
      return TRUE;
  }
  return FALSE;
}
