#include "symbols/elf/slots.h"

static gboolean
is_for_resolver(const GElf_Rela *relocation, guint64 resolver)
{
  guint type = GELF_R_TYPE(relocation->r_info);

  return (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) && resolver != 0 &&
         (guint64)relocation->r_addend == resolver;
}

static gboolean
is_for_symbol(Elf *elf, const GElf_Shdr *relocations, const GElf_Rela *relocation, const char *name)
{
  Elf_Scn *table = elf_getscn(elf, relocations->sh_link);
  GElf_Shdr header;
  GElf_Sym symbol;

  if (relocation->r_addend != 0 || !gelf_getshdr(table, &header) ||
      !gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
    return FALSE;
  return g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name), name) == 0;
}

GArray *
fw_slots_find(Elf *elf, const char *symbol, guint64 resolver)
{
  GArray *slots = g_array_new(FALSE, FALSE, sizeof(guint64));

  for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
    GElf_Rela relocation;
    GElf_Shdr header;

    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
      continue;
    for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &relocation); i++)
      if (is_for_resolver(&relocation, resolver) ||
          is_for_symbol(elf, &header, &relocation, symbol))
        g_array_append_val(slots, relocation.r_offset);
  }
  return slots;
}

gboolean
fw_slots_is_stub(Elf *elf, guint64 address)
{
  size_t names = 0;

  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
    GElf_Shdr header;
    const char *name =
        gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;

    if (name && strstr(name, "plt") && address - header.sh_addr < header.sh_size)
      return TRUE;
  }
  return FALSE;
}
