/* A PLT's entries have no symbols. Each jumps through a slot of the global offset table, and the
 * relocation that fills that slot names the function. So the work is to match entries with
 * relocations, in the way that the architecture calls for. */
#include "symbols/elf/plt.h"

#include "symbols/elf/elf-file.h"

#define ENTRY_BYTES 16
#define SHORT_ENTRY_BYTES 8

typedef struct {
  Elf *elf;
  const FwIsa *isa;
  const GArray *symtab;
  GStringChunk *names;
  GHashTable
      *by_slot;  /* from a slot's address to the nameless FwSymtabEntry that jumps through it */
  GArray *named; /* FwSymtabEntry */
} PltReader;

static void
find_slots(PltReader *reader, const char *section_name)
{
  Elf_Scn *section = fw_elf_section(reader->elf, section_name);
  const Elf_Data *data = elf_getdata(section, NULL);
  GElf_Shdr header;
  gsize size;

  if (!data || !data->d_buf || !gelf_getshdr(section, &header))
    return;
  size = header.sh_entsize == SHORT_ENTRY_BYTES ? SHORT_ENTRY_BYTES : ENTRY_BYTES;
  for (gsize offset = 0; offset + size <= data->d_size; offset += size) {
    FwSymtabEntry entry = {.address = header.sh_addr + offset, .size = size};
    guint64 slot = reader->isa->find_plt_slot((guint8 *)data->d_buf + offset, size, entry.address);

    if (slot)
      g_hash_table_insert(reader->by_slot, GSIZE_TO_POINTER(slot), g_memdup2(&entry, sizeof entry));
  }
}

/* The name of the function that @relocation points its slot at, or NULL. */
static const char *
target_of(const PltReader *reader, const GElf_Shdr *relocations, const GElf_Rela *relocation)
{
  Elf_Scn *symbols = elf_getscn(reader->elf, relocations->sh_link);
  int symbol_index = (int)GELF_R_SYM(relocation->r_info);
  GElf_Shdr header;
  GElf_Sym symbol;

  /* A function that is chosen at run time has only the address of the resolver that chooses it. */
  if (symbol_index == STN_UNDEF) {
    guint64 address = relocation->r_addend;
    const FwSymtabEntry *resolver = fw_symtab_before(reader->symtab, address);

    return resolver && resolver->address == address ? resolver->name : NULL;
  }
  if (!gelf_getshdr(symbols, &header) ||
      !gelf_getsym(elf_getdata(symbols, NULL), symbol_index, &symbol))
    return NULL;
  return elf_strptr(reader->elf, header.sh_link, symbol.st_name);
}

static void
add_named(PltReader *reader, FwSymtabEntry entry, const char *target)
{
  g_autofree char *name = NULL;

  if (!target || !*target)
    return;
  name = g_strconcat(target, FW_PLT_SUFFIX, NULL);
  entry.name = g_string_chunk_insert(reader->names, name);
  g_array_append_val(reader->named, entry);
}

static void
name_by_slot(PltReader *reader, const char *relocations_name)
{
  Elf_Scn *section = fw_elf_section(reader->elf, relocations_name);
  Elf_Data *data = elf_getdata(section, NULL);
  GElf_Rela relocation;
  GElf_Shdr header;

  if (!data || !gelf_getshdr(section, &header))
    return;
  for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
    const FwSymtabEntry *entry =
        g_hash_table_lookup(reader->by_slot, GSIZE_TO_POINTER(relocation.r_offset));

    if (entry)
      add_named(reader, *entry, target_of(reader, &header, &relocation));
  }
}

static void
name_in_order(PltReader *reader)
{
  Elf_Scn *section = fw_elf_section(reader->elf, ".rela.plt");
  Elf_Data *data = elf_getdata(section, NULL);
  GElf_Rela relocation;
  GElf_Shdr header, plt;

  if (!data || !gelf_getshdr(section, &header) ||
      !gelf_getshdr(fw_elf_section(reader->elf, ".plt"), &plt))
    return;
  for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
    guint64 offset = reader->isa->plt_header_bytes + (guint64)i * ENTRY_BYTES;
    FwSymtabEntry entry = {.address = plt.sh_addr + offset, .size = ENTRY_BYTES};

    if (offset < plt.sh_size)
      add_named(reader, entry, target_of(reader, &header, &relocation));
  }
}

void
fw_symtab_add_plt(GArray *symtab, Elf *elf, GStringChunk *names)
{
  g_autoptr(GHashTable) by_slot = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  /* The new entries wait here, because @symtab is searched meanwhile and must stay sorted. */
  g_autoptr(GArray) named = fw_symtab_new();
  PltReader reader = {
      .elf = elf,
      .isa = fw_elf_isa(elf),
      .symtab = symtab,
      .names = names,
      .by_slot = by_slot,
      .named = named,
  };

  if (!reader.isa)
    return;
  if (reader.isa->find_plt_slot) {
    find_slots(&reader, ".plt");
    find_slots(&reader, ".plt.sec");
    find_slots(&reader, ".plt.got");
    find_slots(&reader, ".iplt");
    name_by_slot(&reader, ".rela.plt");
    name_by_slot(&reader, ".rela.dyn");
  } else if (reader.isa->plt_header_bytes) {
    name_in_order(&reader);
  }
  g_array_append_vals(symtab, named->data, named->len);
}
