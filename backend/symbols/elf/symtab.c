#include "symbols/elf/symtab.h"

#include <gelf.h>

enum { RANK_LOCAL, RANK_WEAK, RANK_GLOBAL };

GArray *
fw_symtab_new(void)
{
  return g_array_new(FALSE, FALSE, sizeof(FwSymtabEntry));
}

/* Assembly often leaves its functions without a type. A local symbol without a size is only a
 * label inside one. */
static gboolean
is_untyped_function(Elf *elf, const GElf_Sym *symbol)
{
  GElf_Shdr section;

  if (symbol->st_size == 0 && GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
    return FALSE;
  return gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
         (section.sh_flags & SHF_EXECINSTR);
}

static gboolean
is_wanted(Elf *elf, const GElf_Sym *symbol, FwSymbolKind kind)
{
  guint type = GELF_ST_TYPE(symbol->st_info);

  if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
    return FALSE;
  if (kind == FW_SYMBOLS_OF_DATA)
    return type == STT_OBJECT && symbol->st_size > 0;
  if (type == STT_NOTYPE)
    return is_untyped_function(elf, symbol);
  return type == STT_FUNC || type == STT_GNU_IFUNC;
}

static guint32
rank_of_binding(guint binding)
{
  switch (binding) {
  case STB_WEAK:
    return RANK_WEAK;
  case STB_LOCAL:
    return RANK_LOCAL;
  default:
    return RANK_GLOBAL;
  }
}

/* The bits of a symbol's value that are its address. On 32-bit Arm, bit 0 marks Thumb code. */
static guint64
address_mask(Elf *elf, FwSymbolKind kind)
{
  GElf_Ehdr header;

  if (kind == FW_SYMBOLS_OF_CODE && gelf_getehdr(elf, &header) && header.e_machine == EM_ARM)
    return ~1ULL;
  return G_MAXUINT64;
}

static void
add_section(GArray *symtab, Elf *elf, Elf_Scn *section, FwSymbolKind kind)
{
  guint64 mask = address_mask(elf, kind);
  const char *source = NULL;
  GElf_Shdr header;
  GElf_Sym symbol;
  Elf_Data *data;

  if (!gelf_getshdr(section, &header))
    return;
  if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)
    return;
  data = elf_getdata(section, NULL);
  for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
    FwSymtabEntry entry;

    /* A source file's symbol comes before the local symbols of that file. */
    if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
      source = elf_strptr(elf, header.sh_link, symbol.st_name);
    if (!is_wanted(elf, &symbol, kind))
      continue;
    entry = (FwSymtabEntry){
        .address = symbol.st_value & mask,
        .name = elf_strptr(elf, header.sh_link, symbol.st_name),
        .size = MIN(symbol.st_size, G_MAXUINT32),
        .rank = rank_of_binding(GELF_ST_BIND(symbol.st_info)),
    };
    if (entry.rank == RANK_LOCAL && source && *source)
      entry.origin = source;
    if (entry.name && *entry.name)
      g_array_append_val(symtab, entry);
  }
}

void
fw_symtab_add_elf(GArray *symtab, Elf *elf, FwSymbolKind kind)
{
  if (!elf)
    return;
  for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section))
    add_section(symtab, elf, section, kind);
}

/* A line is "ADDRESS TYPE NAME", and may go on with a tab and "[MODULE]". FALSE unless it names
 * code. A reader who may not see the addresses gets 0 for all of them. */
static gboolean
parse_kallsyms_line(char *line, FwSymtabEntry *entry)
{
  char *rest;

  *entry = (FwSymtabEntry){.address = g_ascii_strtoull(line, &rest, 16)};
  if (entry->address == 0 || rest[0] != ' ')
    return FALSE;
  switch (rest[1]) {
  case 'T':
    entry->rank = RANK_GLOBAL;
    break;
  case 't':
    entry->rank = RANK_LOCAL;
    break;
  case 'W':
  case 'w':
    entry->rank = RANK_WEAK;
    break;
  default:
    return FALSE;
  }
  if (rest[2] != ' ')
    return FALSE;

  rest += strlen(" T ");
  entry->name = strsep(&rest, " \t\r");
  if (rest) {
    g_strstrip(rest);
    if (rest[0] == '[')
      entry->origin = rest;
  }
  return TRUE;
}

void
fw_symtab_add_kallsyms(GArray *symtab, char *text)
{
  while (text) {
    char *line = strsep(&text, "\n");
    FwSymtabEntry entry;

    if (parse_kallsyms_line(line, &entry))
      g_array_append_val(symtab, entry);
  }
}

/* Among the names of one address, the one that people know comes last. That is one with a size,
 * then one that is exported, then one with fewer leading underscores, and then a shorter one. So
 * `write` wins over `__write`, `open` over `open64`, and `__x64_sys_getpid` over
 * `__ia32_sys_getpid`. */
static int
compare_entries(gconstpointer left, gconstpointer right)
{
  const FwSymtabEntry *a = left;
  const FwSymtabEntry *b = right;
  gsize a_underscores, b_underscores;

  if (a->address != b->address)
    return FW_COMPARE(a->address, b->address);
  if (a->size > 0 && b->size == 0)
    return 1;
  if (a->size == 0 && b->size > 0)
    return -1;
  if ((a->rank == RANK_LOCAL) != (b->rank == RANK_LOCAL))
    return FW_COMPARE(a->rank, b->rank);
  a_underscores = strspn(a->name, "_");
  b_underscores = strspn(b->name, "_");
  if (a_underscores != b_underscores)
    return FW_COMPARE(b_underscores, a_underscores);
  if (strcspn(a->name, "@") != strcspn(b->name, "@"))
    return FW_COMPARE(strcspn(b->name, "@"), strcspn(a->name, "@"));
  return FW_COMPARE(a->rank, b->rank);
}

void
fw_symtab_sort(GArray *symtab)
{
  g_array_sort(symtab, compare_entries);
}

const FwSymtabEntry *
fw_symtab_before(const GArray *symtab, guint64 address)
{
  guint low = 0;
  guint high = symtab->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (g_array_index(symtab, FwSymtabEntry, middle).address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? &g_array_index(symtab, FwSymtabEntry, low - 1) : NULL;
}
