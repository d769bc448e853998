/* A stripped Go program has neither symbols nor unwind rules. Frame pointers alone would skip the
 * caller of any function that keeps none. But Go's runtime walks stacks itself, so the linker
 * always leaves it a table, .gopclntab, with the name and the frame size of every function.
 *
 * The table's header gives the offsets of its parts. One part is an index of functions, sorted by
 * address, with one more entry for the end of the last function. An entry points to the function's
 * description. That points to its name, and to a list of the places where its frame size changes.
 *
 * A lookup is a binary search of the index and a scan of one list. The table is read in place, and
 * whatever lies outside it reads as 0. */
#include "symbols/elf/go-table.h"

#include "symbols/elf/elf-file.h"

#define MAGIC_GO_1_18 0xfffffff0
#define MAGIC_GO_1_20 0xfffffff1
#define MAX_NAME_BYTES 65536

/* A varint has seven bits in each byte, the lowest first. The top bit says that more follow. */
#define VARINT_BITS 7
#define VARINT_MORE 0x80

typedef struct {
  guint32 magic;
  guint8 padding[3];
  guint8 pointer_bytes;
  guint64 n_functions, n_files;
  guint64 text_address;
  guint64 names, units, files, value_lists, index; /* offsets in the table */
} Header;

typedef struct {
  guint32 start;       /* from the header's text_address */
  guint32 description; /* from the header's index */
} IndexEntry;

/* The start of a function's description. */
typedef struct {
  guint32 start;
  guint32 name; /* from the header's names */
  guint32 argument_bytes, defer_return;
  guint32 frame_sizes; /* from the header's value_lists; 0 if there is no list */
} Description;

struct FwGoTable {
  const guint8 *bytes;
  gsize size;
  Header header;
};

static gboolean
is_supported(const FwGoTable *table)
{
  const Header *header = &table->header;

  if (header->magic != MAGIC_GO_1_18 && header->magic != MAGIC_GO_1_20)
    return FALSE;
  return header->pointer_bytes == sizeof(guint64) &&
         header->n_functions <= table->size / sizeof(IndexEntry);
}

static gboolean
read_header(FwGoTable *table, const guint8 *bytes, gsize size)
{
  const Header *header = &table->header;

  if (size < sizeof *header)
    return FALSE;
  *table = (FwGoTable){.bytes = bytes, .size = size};
  memcpy(&table->header, bytes, sizeof *header);
  return is_supported(table) && header->names >= sizeof *header && header->names < header->units &&
         header->value_lists < header->index && header->index < size;
}

/* Another linker than Go's own merges the table into a section of its own, where it is searched
 * for. Returns its address, or 0. */
static guint64
find_table(Elf *elf, FwGoTable *table)
{
  static const char *const names[] = {".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro"};

  if (!fw_elf_section(elf, ".go.buildinfo") && !fw_elf_section(elf, names[0]))
    return 0;
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    Elf_Scn *section = fw_elf_section(elf, names[i]);
    const Elf_Data *data = elf_getdata(section, NULL);
    GElf_Shdr header;

    if (!data || !data->d_buf || !gelf_getshdr(section, &header))
      continue;
    for (gsize offset = 0; offset < data->d_size; offset += sizeof(guint64))
      if (read_header(table, (const guint8 *)data->d_buf + offset, data->d_size - offset))
        return header.sh_addr + offset;
  }
  return 0;
}

/* What the loader is to store at @address, apart from its bias; or else where the code starts. */
static guint64
find_text_address(Elf *elf, guint64 address)
{
  Elf_Data *relocations = elf_getdata(fw_elf_section(elf, ".rela.dyn"), NULL);
  GElf_Rela relocation;
  GElf_Shdr text;

  for (int i = 0; relocations && gelf_getrela(relocations, i, &relocation); i++)
    if (relocation.r_offset == address)
      return relocation.r_addend;
  return gelf_getshdr(fw_elf_section(elf, ".text"), &text) ? text.sh_addr : 0;
}

FwGoTable *
fw_go_table_new(Elf *elf)
{
  FwGoTable table;
  guint64 address = find_table(elf, &table);

  if (address == 0)
    return NULL;
  if (table.header.text_address == 0)
    table.header.text_address = find_text_address(elf, address + offsetof(Header, text_address));
  return g_memdup2(&table, sizeof table);
}

static void
read_at(const FwGoTable *table, guint64 offset, gpointer result, gsize size)
{
  if (offset <= table->size - size)
    memcpy(result, table->bytes + offset, size);
  else
    memset(result, 0, size);
}

static IndexEntry
index_entry(const FwGoTable *table, guint64 function)
{
  IndexEntry entry;

  read_at(table, table->header.index + function * sizeof entry, &entry, sizeof entry);
  return entry;
}

static guint64
start_of(const FwGoTable *table, guint64 function)
{
  return table->header.text_address + index_entry(table, function).start;
}

static Description
description_of(const FwGoTable *table, guint64 function)
{
  guint64 offset = table->header.index + index_entry(table, function).description;
  Description description;

  read_at(table, offset, &description, sizeof description);
  return description;
}

/* NULL if the name is empty or has no end. */
static const char *
name_of(const FwGoTable *table, guint64 function)
{
  guint64 offset = table->header.names + description_of(table, function).name;

  if (offset >= table->size || table->bytes[offset] == '\0')
    return NULL;
  if (!memchr(table->bytes + offset, '\0', MIN(table->size - offset, MAX_NAME_BYTES)))
    return NULL;
  return (const char *)table->bytes + offset;
}

void
fw_go_table_add_symbols(const FwGoTable *table, GArray *symtab)
{
  for (guint64 i = 0; i < table->header.n_functions; i++) {
    FwSymtabEntry entry = {
        .address = start_of(table, i),
        .name = name_of(table, i),
        .size = start_of(table, i + 1) - start_of(table, i),
    };

    if (entry.name)
      g_array_append_val(symtab, entry);
  }
}

static gboolean
find_function(const FwGoTable *table, guint64 address, guint64 *function)
{
  guint64 low = 0;
  guint64 high = table->header.n_functions;

  while (low + 1 < high) {
    guint64 middle = low + (high - low) / 2;

    if (start_of(table, middle) <= address)
      low = middle;
    else
      high = middle;
  }
  *function = low;
  return address >= start_of(table, low) && address < start_of(table, low + 1);
}

/* Reads a varint, and moves @offset past it. */
static guint32
take_varint(const FwGoTable *table, guint64 *offset)
{
  guint32 number = 0;

  for (guint shift = 0; shift < 32; shift += VARINT_BITS) {
    guint8 byte;

    read_at(table, *offset, &byte, sizeof byte);
    *offset += sizeof byte;
    number |= (guint32)(byte & ~VARINT_MORE) << shift;
    if (!(byte & VARINT_MORE))
      break;
  }
  return number;
}

/* The numbers 0, 1, 2, 3, 4 stand for 0, -1, 1, -2, 2. */
static gint64
decode_zigzag(guint32 number)
{
  gint64 half = number / 2;

  return number % 2 == 0 ? half : -half - 1;
}

gboolean
fw_go_table_frame_size(const FwGoTable *table, guint64 address, gint64 *frame_bytes)
{
  guint64 function, offset, covered_end;

  if (!find_function(table, address, &function))
    return FALSE;
  offset = description_of(table, function).frame_sizes;
  if (offset == 0)
    return FALSE;
  offset += table->header.value_lists;

  /* The list has pairs of a change in the size and the bytes of code that the new size holds for.
   * The size starts at -1, and a change of 0 ends the list. */
  *frame_bytes = -1;
  covered_end = start_of(table, function);
  while (covered_end <= address) {
    gint64 change = decode_zigzag(take_varint(table, &offset));

    if (change == 0)
      return FALSE;
    *frame_bytes += change;
    covered_end += take_varint(table, &offset);
  }
  return TRUE;
}
