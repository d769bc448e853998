#include "symbols/elf/go-table.h"

#include "symbols/elf/elf-file.h"

#include <string.h>

/* In a function's description. */
#define NAME_OFFSET 4
#define STACK_SIZES_OFFSET 16

struct FwGoTable {
  const Elf_Data *data;

  struct {
    guint32 magic;
    guint8 padding[3], pointer_bytes;
    guint64 n_functions, n_files, text, names, units, files, steps, functions;
  } header;
};

FwGoTable *
fw_go_table_new(Elf *elf)
{
  FwGoTable table = {elf_getdata(
      fw_elf_section(elf, ".gopclntab") ?: fw_elf_section(elf, ".data.rel.ro.gopclntab"), NULL)};
  GElf_Shdr text = {0};

  if (table.data && table.data->d_buf && table.data->d_size >= sizeof table.header)
    memcpy(&table.header, table.data->d_buf, sizeof table.header);
  if ((table.header.magic | 1) != 0xfffffff1 || table.header.pointer_bytes != 8 ||
      table.header.n_functions > table.data->d_size / 8)
    return NULL;
  gelf_getshdr(fw_elf_section(elf, ".text"), &text);
  table.header.text = table.header.text ? table.header.text : text.sh_addr;

  return g_memdup2(&table, sizeof table);
}

static guint32
word_at(const FwGoTable *table, guint64 offset)
{
  guint32 word = 0;

  if (offset < table->data->d_size - sizeof word)
    memcpy(&word, (guint8 *)table->data->d_buf + offset, sizeof word);
  return word;
}

static guint64
start_of(const FwGoTable *table, guint64 function)
{
  return table->header.text + word_at(table, table->header.functions + 8 * function);
}

static guint32
field_of(const FwGoTable *table, guint64 function, guint offset)
{
  return word_at(table, table->header.functions +
                            word_at(table, table->header.functions + 8 * function + 4) + offset);
}

void
fw_go_table_add_symbols(const FwGoTable *table, GArray *symtab)
{
  const char *bytes = table->data->d_buf;

  for (guint64 i = 0; i < table->header.n_functions; i++) {
    guint64 name = table->header.names + field_of(table, i, NAME_OFFSET);

    if (name < table->data->d_size && bytes[name] &&
        memchr(bytes + name, 0, MIN(table->data->d_size - name, 65536)))
      g_array_append_vals(symtab,
                          &(FwSymtabEntry){start_of(table, i), bytes + name,
                                           .size = start_of(table, i + 1) - start_of(table, i)},
                          1);
  }
}

static guint32
take_number(const FwGoTable *table, guint64 *offset)
{
  guint32 number = 0, byte = 0x80;

  for (guint shift = 0; shift < 32 && (byte & 0x80); shift += 7) {
    byte = word_at(table, (*offset)++);
    number |= (byte & 0x7f) << shift;
  }
  return number;
}

FwRule *
fw_go_table_rule(const FwGoTable *table, guint64 address)
{
  guint64 low = 0, high = table->header.n_functions, offset, at;
  gint64 stack_bytes = -1;

  while (low + 1 < high)
    *(start_of(table, (low + high) / 2) <= address ? &low : &high) = (low + high) / 2;
  at = start_of(table, low);
  if (address < at || address >= start_of(table, low + 1) ||
      !(offset = field_of(table, low, STACK_SIZES_OFFSET)))
    return NULL;
  /* Pairs of a change, with its sign in bit 0, and the bytes of code that it lasts for. */
  for (offset += table->header.steps; at <= address; at += take_number(table, &offset)) {
    gint64 change = take_number(table, &offset);

    if (change == 0)
      return NULL;
    stack_bytes += change & 1 ? ~(change >> 1) : change >> 1;
  }
  return fw_rule_new_x86(stack_bytes);
}
