#include "symbols/elf/symtab.h"

#include <gelf.h>

enum { RANK_WEAK, RANK_LOCAL, RANK_GLOBAL };

GArray *
fw_symtab_new(void)
{
  return g_array_new(FALSE, FALSE, sizeof(FwSymtabEntry));
}

/* Assembly often leaves its functions without a type. */
static gboolean
is_wanted(Elf *elf, const GElf_Sym *symbol, FwSymbolKind kind)
{
  guint type = GELF_ST_TYPE(symbol->st_info);
  GElf_Shdr section;

  if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
    return FALSE;
  if (kind == FW_SYMBOLS_OF_DATA)
    return type == STT_OBJECT && symbol->st_size > 0;
  if (type == STT_FUNC || type == STT_GNU_IFUNC)
    return TRUE;
  return type == STT_NOTYPE && gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
         (section.sh_flags & SHF_EXECINSTR) &&
         (symbol->st_size > 0 || GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
}

void
fw_symtab_add_elf(GArray *symtab, Elf *elf, FwSymbolKind kind)
{
  GElf_Ehdr header;
  /* On 32-bit Arm, bit 0 of a function's address marks Thumb code. */
  guint64 mask =
      gelf_getehdr(elf, &header) && header.e_machine == EM_ARM && kind == FW_SYMBOLS_OF_CODE
          ? ~1ULL
          : ~0ULL;

  for (Elf_Scn *scn = NULL; elf && (scn = elf_nextscn(elf, scn));) {
    GElf_Shdr section;
    GElf_Sym symbol;
    Elf_Data *data;

    if (!gelf_getshdr(scn, &section) ||
        (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM))
      continue;
    data = elf_getdata(scn, NULL);
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
      guint binding = GELF_ST_BIND(symbol.st_info);
      FwSymtabEntry entry = {
          .address = symbol.st_value & mask,
          .name = is_wanted(elf, &symbol, kind) ? elf_strptr(elf, section.sh_link, symbol.st_name)
                                                : NULL,
          .size = MIN(symbol.st_size, G_MAXUINT32),
          .rank = binding == STB_WEAK    ? RANK_WEAK
                  : binding == STB_LOCAL ? RANK_LOCAL
                                         : RANK_GLOBAL,
      };

      if (entry.name && *entry.name)
        g_array_append_val(symtab, entry);
    }
  }
}

void
fw_symtab_add_kallsyms(GArray *symtab, char *text)
{
  /* Each line is "ADDRESS TYPE NAME", and may go on with a tab and "[MODULE]". */
  for (char *line; (line = strsep(&text, "\n"));) {
    char *rest;
    FwSymtabEntry entry = {.address = g_ascii_strtoull(line, &rest, 16)};

    if (entry.address == 0 || rest[0] != ' ' || !rest[1] || !strchr("tTwW", rest[1]) ||
        rest[2] != ' ')
      continue;
    entry.rank = rest[1] == 'T' ? RANK_GLOBAL : rest[1] == 't' ? RANK_LOCAL : RANK_WEAK;
    rest += 3;
    entry.name = strsep(&rest, " \t\r");
    entry.module = rest && *g_strstrip(rest) == '[' ? rest : NULL;
    g_array_append_val(symtab, entry);
  }
}

/* Among the names of one address, the one that perf prefers comes last. */
static int
compare(gconstpointer left, gconstpointer right)
{
  const FwSymtabEntry *a = left, *b = right;

  if (a->address != b->address)
    return FW_COMPARE(a->address, b->address);
  if (!a->size != !b->size)
    return a->size ? 1 : -1;
  if (a->rank != b->rank)
    return FW_COMPARE(a->rank, b->rank);
  if (strspn(a->name, "_") != strspn(b->name, "_"))
    return FW_COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
  return FW_COMPARE(strlen(a->name), strlen(b->name));
}

void
fw_symtab_sort(GArray *symtab)
{
  g_array_sort(symtab, compare);
}

const FwSymtabEntry *
fw_symtab_before(const GArray *symtab, guint64 address)
{
  guint low = 0, high = symtab->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (g_array_index(symtab, FwSymtabEntry, middle).address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? &g_array_index(symtab, FwSymtabEntry, low - 1) : NULL;
}
