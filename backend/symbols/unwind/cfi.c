/* Call frame information describes a table with a row for each code address and a column for each
 * register, but stores it as a program for each function. libdw runs that program up to an address,
 * and gives each cell of the row as a DWARF expression.
 *
 * Nearly all cells have one of two forms: the CFA is a register plus an offset, and a saved
 * register is in memory at the CFA plus an offset. This file recognises those and keeps only their
 * numbers, and it leaves out the registers that do not change. Any other cell keeps a copy of its
 * expression. So a rule is small, owns all that it points to, and can be followed without libdw.
 * Every register number in a rule is below FW_MAX_REGISTERS, whatever the file says. */
#include "symbols/unwind/cfi.h"

#include "symbols/elf/elf-file.h"

#include <dwarf.h>
#include <stdlib.h>

/* .eh_frame_hdr, in the only encoding that linkers write. It may be unaligned. */
typedef struct {
  guint8 format[4];
  gint32 eh_frame;
  guint32 n_entries;
} IndexHeader;

/* The entries follow the header, sorted by function. Both offsets count from the header. */
typedef struct {
  gint32 function;
  gint32 description;
} IndexEntry;

struct FwCfi {
  Dwarf_CFI *table;
  const guint8 *entries; /* IndexEntry */
  guint32 n_entries;
  guint64 index_address;
  GArray *own_entries; /* holds @entries if the file has no index */
};

static void
read_index(FwCfi *cfi, Elf *elf, const GElf_Phdr *segment)
{
  static const guint8 usual_format[] = {
      1,                                  /* the version */
      DW_EH_PE_pcrel | DW_EH_PE_sdata4,   /* of eh_frame */
      DW_EH_PE_udata4,                    /* of n_entries */
      DW_EH_PE_datarel | DW_EH_PE_sdata4, /* of the entries */
  };
  const Elf_Data *data =
      elf_getdata_rawchunk(elf, (gint64)segment->p_offset, segment->p_filesz, ELF_T_BYTE);
  IndexHeader header;

  if (!data || data->d_size < sizeof header)
    return;
  memcpy(&header, data->d_buf, sizeof header);
  if (memcmp(header.format, usual_format, sizeof usual_format) != 0)
    return;
  cfi->entries = (const guint8 *)data->d_buf + sizeof header;
  cfi->n_entries = MIN(header.n_entries, (data->d_size - sizeof header) / sizeof(IndexEntry));
  cfi->index_address = segment->p_vaddr;
}

static gboolean
starts_function(Dwarf_CFI *table, guint64 address)
{
  Dwarf_Frame *row = NULL;
  Dwarf_Addr start = 0;

  if (dwarf_cfi_addrframe(table, address, &row) == 0)
    dwarf_frame_info(row, &start, NULL, NULL);
  free(row);
  return start == address;
}

static int
compare_entries(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(((const IndexEntry *)a)->function, ((const IndexEntry *)b)->function);
}

/* gcc links a static program without an index. Each description starts with the distance to its
 * function. libdw confirms that this was read in the right encoding. */
static void
make_index(FwCfi *cfi, Elf *elf)
{
  Elf_Scn *section = fw_elf_section(elf, ".eh_frame");
  Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
  const guint8 *identity = (const guint8 *)elf_getident(elf, NULL);
  Dwarf_CFI_Entry entry;
  GElf_Shdr header;
  Dwarf_Off at = 0;

  if (!data || !data->d_buf || !gelf_getshdr(section, &header))
    return;
  cfi->own_entries = g_array_new(FALSE, FALSE, sizeof(IndexEntry));
  while (dwarf_next_cfi(identity, data, true, at, &at, &entry) == 0) {
    gint32 distance;
    gint64 function;

    if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < (gssize)sizeof distance)
      continue;
    memcpy(&distance, entry.fde.start, sizeof distance);
    function = (entry.fde.start - (const guint8 *)data->d_buf) + distance;
    if (starts_function(cfi->table, header.sh_addr + function))
      g_array_append_val(cfi->own_entries, ((IndexEntry){.function = (gint32)function}));
  }
  g_array_sort(cfi->own_entries, compare_entries);
  cfi->entries = (const guint8 *)cfi->own_entries->data;
  cfi->n_entries = cfi->own_entries->len;
  cfi->index_address = header.sh_addr;
}

FwCfi *
fw_cfi_new(Elf *elf)
{
  FwCfi *cfi = g_new0(FwCfi, 1);
  GElf_Phdr segment;

  cfi->table = dwarf_getcfi_elf(elf);
  for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
    if (segment.p_type == PT_GNU_EH_FRAME)
      read_index(cfi, elf, &segment);
  if (cfi->table && !cfi->entries)
    make_index(cfi, elf);
  return cfi;
}

void
fw_cfi_free(FwCfi *cfi)
{
  if (cfi->table)
    dwarf_cfi_end(cfi->table);
  g_clear_pointer(&cfi->own_entries, g_array_unref);
  g_free(cfi);
}

static guint64
function_at(const FwCfi *cfi, guint32 index)
{
  IndexEntry entry;

  memcpy(&entry, cfi->entries + index * sizeof entry, sizeof entry);
  return cfi->index_address + entry.function;
}

guint64
fw_cfi_function_start(const FwCfi *cfi, guint64 address, guint64 *next)
{
  guint32 low = 0;
  guint32 high = cfi->n_entries;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if (function_at(cfi, middle) <= address)
      low = middle + 1;
    else
      high = middle;
  }
  if (next && low < cfi->n_entries)
    *next = function_at(cfi, low);
  return low > 0 ? function_at(cfi, low - 1) : 0;
}

static FwLocation
copy_expression(guint reg, const Dwarf_Op *ops, gsize n_ops)
{
  return (FwLocation){.ops = g_memdup2(ops, n_ops * sizeof *ops), .n_ops = n_ops, .reg = reg};
}

static gboolean
read_cfa(Dwarf_Frame *row, FwLocation *cfa)
{
  Dwarf_Op *ops;
  gsize n_ops;

  if (dwarf_frame_cfa(row, &ops, &n_ops) != 0 || n_ops == 0)
    return FALSE;
  if (n_ops == 1 && ops[0].atom == DW_OP_bregx && ops[0].number < FW_MAX_REGISTERS)
    *cfa = (FwLocation){.reg = ops[0].number, .offset = (gint64)ops[0].number2};
  else
    *cfa = copy_expression(0, ops, n_ops);
  return TRUE;
}

/* Adds the cell of @reg to @rule, unless the unwinder does not need it. */
static void
read_register(Dwarf_Frame *row, guint reg, FwRule *rule)
{
  Dwarf_Op scratch[3]; /* the size that libdw asks for */
  Dwarf_Op *ops;
  gsize n_ops;
  gboolean is_from_cfa;
  FwLocation location;

  if (dwarf_frame_register(row, (int)reg, scratch, &ops, &n_ops) != 0)
    return;
  /* Without operations, NULL means "unchanged" and any other pointer means "undefined". */
  if (n_ops == 0) {
    if (ops && reg == rule->return_reg)
      rule->is_outermost = TRUE;
    return;
  }

  is_from_cfa = ops[0].atom == DW_OP_call_frame_cfa;
  /* This cell sets the stack pointer to the CFA, which the unwinder always does. */
  if (is_from_cfa && n_ops == 2 && ops[1].atom == DW_OP_stack_value)
    return;
  if (is_from_cfa && n_ops == 1)
    location = (FwLocation){.reg = reg};
  else if (is_from_cfa && n_ops == 2 && ops[1].atom == DW_OP_plus_uconst)
    location = (FwLocation){.reg = reg, .offset = (gint64)ops[1].number};
  else
    location = copy_expression(reg, ops, n_ops);
  rule->saved[rule->n_saved++] = location;
}

static FwRule *
rule_from_row(Dwarf_Frame *row)
{
  bool is_signal = false;
  int return_reg = dwarf_frame_info(row, NULL, NULL, &is_signal);
  FwLocation cfa;
  FwRule *rule;

  if (return_reg < 0 || return_reg >= FW_MAX_REGISTERS || !read_cfa(row, &cfa))
    return NULL;
  rule = g_malloc(sizeof *rule + FW_MAX_REGISTERS * sizeof(FwLocation));
  *rule = (FwRule){.cfa = cfa, .return_reg = return_reg, .is_signal = is_signal};
  for (guint reg = 0; reg < FW_MAX_REGISTERS; reg++)
    read_register(row, reg, rule);
  return g_realloc(rule, sizeof *rule + rule->n_saved * sizeof(FwLocation));
}

FwRule *
fw_cfi_rule_from_table(Dwarf_CFI *table, guint64 address)
{
  Dwarf_Frame *row = NULL;
  FwRule *rule;

  if (!table || dwarf_cfi_addrframe(table, address, &row) != 0)
    return NULL;
  rule = rule_from_row(row);
  free(row);
  return rule;
}

FwRule *
fw_cfi_rule(FwCfi *cfi, guint64 address)
{
  return fw_cfi_rule_from_table(cfi->table, address);
}

/* libdw reads rules only from an ELF file, so this makes the least one that has them. */
FwRule *
fw_cfi_rule_after_code(const FwIsa *isa, GBytes *eh_frame, guint64 code_bytes, guint64 offset)
{
  enum { NO_SECTION, NAMES, RULES, N_SECTIONS, CODE_ADDRESS = 0x10000, ALIGNMENT = 8 };
  typedef struct {
    Elf64_Ehdr header;
    Elf64_Shdr sections[N_SECTIONS];
    char names[16];
  } Head;
  const Head head = {
      .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                             EV_CURRENT},
                 .e_type = ET_DYN,
                 .e_machine = isa == &fw_isa_aarch64 ? EM_AARCH64 : EM_X86_64,
                 .e_version = EV_CURRENT,
                 .e_shoff = offsetof(Head, sections),
                 .e_shentsize = sizeof(Elf64_Shdr),
                 .e_shnum = N_SECTIONS,
                 .e_shstrndx = NAMES},
      .sections[NAMES] = {.sh_type = SHT_STRTAB,
                          .sh_offset = offsetof(Head, names),
                          .sh_size = sizeof head.names},
      .sections[RULES] = {.sh_name = 1,
                          .sh_type = SHT_PROGBITS,
                          .sh_addr =
                              CODE_ADDRESS + (code_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT,
                          .sh_offset = sizeof head,
                          .sh_size = g_bytes_get_size(eh_frame)},
      .names = "\0.eh_frame",
  };
  g_autoptr(GByteArray) file = g_byte_array_new();
  Dwarf_CFI *table;
  FwRule *rule;
  Elf *elf;

  if (isa->word_bytes != sizeof(guint64))
    return NULL;
  g_byte_array_append(file, (const guint8 *)&head, sizeof head);
  g_byte_array_append(file, g_bytes_get_data(eh_frame, NULL), g_bytes_get_size(eh_frame));
  elf_version(EV_CURRENT);
  elf = elf_memory((char *)file->data, file->len);
  table = elf ? dwarf_getcfi_elf(elf) : NULL;
  rule = fw_cfi_rule_from_table(table, CODE_ADDRESS + offset);
  dwarf_cfi_end(table);
  elf_end(elf);
  return rule;
}
