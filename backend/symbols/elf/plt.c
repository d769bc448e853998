#include "symbols/elf/plt.h"

#include "symbols/elf/elf-file.h"

#include <gelf.h>

#define ENTRY_BYTES 16
#define ARM64_HEADER_BYTES 32

static const char *
target_of(Elf *elf, const GElf_Shdr *relocations, const GElf_Rela *relocation, const GArray *symtab)
{
  Elf_Scn *symbols = elf_getscn(elf, relocations->sh_link);
  const FwSymtabEntry *resolver;
  GElf_Shdr header;
  GElf_Sym symbol;

  /* A function that is chosen at run time has only the address of the code that chooses. */
  if (GELF_R_SYM(relocation->r_info) == 0) {
    resolver = fw_symtab_before(symtab, relocation->r_addend);
    return resolver && resolver->address == (guint64)relocation->r_addend ? resolver->name : NULL;
  }
  return gelf_getshdr(symbols, &header) && gelf_getsym(elf_getdata(symbols, NULL),
                                                       (int)GELF_R_SYM(relocation->r_info), &symbol)
             ? elf_strptr(elf, header.sh_link, symbol.st_name)
             : NULL;
}

/* On x86-64, each entry jumps through a slot of the global offset table. Maps those to the entries.
 */
static void
find_jumps(Elf *elf, const char *name, GHashTable *entries)
{
  Elf_Scn *section = fw_elf_section(elf, name);
  const Elf_Data *data = elf_getdata(section, NULL);
  GElf_Shdr header;
  gsize size = gelf_getshdr(section, &header) && header.sh_entsize == 8 ? 8 : ENTRY_BYTES;

  for (gsize at = 0; data && data->d_buf && at + size <= data->d_size; at += size) {
    const guint8 *code = (guint8 *)data->d_buf + at, *jump = memmem(code, size - 4, "\xff\x25", 2);
    gint32 distance;

    if (!jump)
      continue;
    memcpy(&distance, jump + 2, sizeof distance);
    g_hash_table_insert(
        entries, GSIZE_TO_POINTER(header.sh_addr + at + (jump - code) + 6 + distance),
        g_memdup2(&(FwSymtabEntry){header.sh_addr + at, .size = size}, sizeof(FwSymtabEntry)));
  }
}

void
fw_symtab_add_plt(GArray *symtab, Elf *elf, GStringChunk *names)
{
  static const char *const tables[] = {".plt", ".plt.sec", ".plt.got", ".iplt"}, *const lists[] = {
                                                                                     ".rela.plt",
                                                                                     ".rela.dyn"};
  g_autoptr(GHashTable) entries = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GArray) found = fw_symtab_new();
  GElf_Shdr plt = {0}, header;
  GElf_Ehdr file = {0};

  gelf_getehdr(elf, &file);
  gelf_getshdr(fw_elf_section(elf, ".plt"), &plt);
  for (guint i = 0; i < G_N_ELEMENTS(tables) && file.e_machine == EM_X86_64; i++)
    find_jumps(elf, tables[i], entries);
  for (guint list = 0; list < G_N_ELEMENTS(lists); list++) {
    Elf_Scn *section = fw_elf_section(elf, lists[list]);
    Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    GElf_Rela relocation;

    for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
      /* On aarch64 they are in the order of their relocations. */
      FwSymtabEntry in_order = {plt.sh_addr + ARM64_HEADER_BYTES + (guint64)i * ENTRY_BYTES,
                                .size = ENTRY_BYTES};
      FwSymtabEntry *entry =
          file.e_machine == EM_AARCH64 && list == 0 && in_order.address < plt.sh_addr + plt.sh_size
              ? &in_order
              : g_hash_table_lookup(entries, GSIZE_TO_POINTER(relocation.r_offset));
      const char *target = entry ? target_of(elf, &header, &relocation, symtab) : NULL;
      g_autofree char *name = target && *target ? g_strconcat(target, "@plt", NULL) : NULL;

      if (name) {
        entry->name = g_string_chunk_insert(names, name);
        g_array_append_vals(found, entry, 1);
      }
    }
  }
  g_array_append_vals(symtab, found->data, found->len);
}
