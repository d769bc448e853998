#include "symbols/unwind/cfi.h"

#include "isa/arch.h"

#include <dwarf.h>
#include <stdlib.h>

struct FwCfi {
  Dwarf_CFI *table;
  /* .eh_frame_hdr's index: pairs of 32-bit offsets from its own address, sorted by the first. */
  const guint8 *index;
  guint32 n_functions;
  guint64 index_base;
};

static void
find_index(FwCfi *cfi, Elf *elf)
{
  static const guint8 usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                 DW_EH_PE_datarel | DW_EH_PE_sdata4};
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
    Elf_Data *data =
        segment.p_type == PT_GNU_EH_FRAME
            ? elf_getdata_rawchunk(elf, (gint64)segment.p_offset, segment.p_filesz, ELF_T_BYTE)
            : NULL;

    if (!data || data->d_size < 12 || memcmp(data->d_buf, usual, sizeof usual) != 0)
      continue;
    memcpy(&cfi->n_functions, (guint8 *)data->d_buf + 8, 4);
    cfi->n_functions = MIN(cfi->n_functions, (data->d_size - 12) / 8);
    cfi->index = (guint8 *)data->d_buf + 12;
    cfi->index_base = segment.p_vaddr;
  }
}

FwCfi *
fw_cfi_new(Elf *elf)
{
  FwCfi *cfi = g_new0(FwCfi, 1);

  cfi->table = dwarf_getcfi_elf(elf);
  find_index(cfi, elf);
  return cfi;
}

void
fw_cfi_free(FwCfi *cfi)
{
  if (cfi->table)
    dwarf_cfi_end(cfi->table);
  g_free(cfi);
}

guint64
fw_cfi_function_start(const FwCfi *cfi, guint64 address, guint64 *next)
{
  guint32 low = 0, high = cfi->n_functions;
  guint64 found = 0;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;
    gint32 offset;

    memcpy(&offset, cfi->index + (gsize)middle * 8, 4);
    if (cfi->index_base + offset <= address) {
      found = cfi->index_base + offset;
      low = middle + 1;
    } else {
      *next = cfi->index_base + offset;
      high = middle;
    }
  }
  return found;
}

static FwLocation
expression(guint reg, const Dwarf_Op *ops, gsize n_ops)
{
  return (FwLocation){.ops = g_memdup2(ops, n_ops * sizeof *ops), .n_ops = n_ops, .reg = reg};
}

static void
read_registers(Dwarf_Frame *frame, FwRule *rule)
{
  for (guint reg = 0; reg < FW_MAX_REGISTERS; reg++) {
    Dwarf_Op scratch[3], *ops;
    gsize n_ops;

    if (dwarf_frame_register(frame, (int)reg, scratch, &ops, &n_ops) != 0)
      continue;
    /* No operations mean "unchanged" with NULL, and "undefined" with the scratch space. */
    if (n_ops == 0)
      rule->is_outermost |= reg == rule->return_reg && ops != NULL;
    else if (ops[0].atom == DW_OP_call_frame_cfa &&
             (n_ops == 1 || (n_ops == 2 && ops[1].atom == DW_OP_plus_uconst)))
      rule->saved[rule->n_saved++] =
          (FwLocation){.reg = reg, .offset = n_ops == 2 ? (gint64)ops[1].number : 0};
    /* That the stack pointer becomes the CFA goes without saying. */
    else if (n_ops != 2 || ops[0].atom != DW_OP_call_frame_cfa || ops[1].atom != DW_OP_stack_value)
      rule->saved[rule->n_saved++] = expression(reg, ops, n_ops);
  }
}

FwRule *
fw_rule_new(Dwarf_CFI *table, guint64 address)
{
  Dwarf_Frame *frame = NULL;
  FwRule *rule = NULL;
  bool is_signal = false;
  int return_reg;
  Dwarf_Op *ops;
  gsize n_ops;

  if (!table || dwarf_cfi_addrframe(table, address, &frame) != 0)
    return NULL;
  return_reg = dwarf_frame_info(frame, NULL, NULL, &is_signal);
  if ((guint)return_reg < FW_MAX_REGISTERS && dwarf_frame_cfa(frame, &ops, &n_ops) == 0 &&
      n_ops > 0) {
    rule = g_malloc0(sizeof *rule + FW_MAX_REGISTERS * sizeof(FwLocation));
    rule->return_reg = return_reg;
    rule->is_signal = is_signal;
    if (n_ops == 1 && ops[0].atom == DW_OP_bregx && ops[0].number < FW_MAX_REGISTERS)
      rule->cfa = (FwLocation){.reg = ops[0].number, .offset = (gint64)ops[0].number2};
    else
      rule->cfa = expression(0, ops, n_ops);
    read_registers(frame, rule);
    rule = g_realloc(rule, sizeof *rule + rule->n_saved * sizeof(FwLocation));
  }
  free(frame);
  return rule;
}

FwRule *
fw_cfi_rule(FwCfi *cfi, guint64 address)
{
  return fw_rule_new(cfi->table, address);
}

FwRule *
fw_rule_new_x86(gint64 stack_bytes)
{
  const guint stack_pointer = 7, return_address = 16;
  FwRule *rule = g_malloc(sizeof *rule + sizeof(FwLocation));

  *rule = (FwRule){{.reg = stack_pointer, .offset = stack_bytes + 8}, return_address, .n_saved = 1};
  rule->saved[0] = (FwLocation){.reg = return_address, .offset = -8};
  return rule;
}

void
fw_rule_free(FwRule *rule)
{
  g_free(rule->cfa.ops);
  for (guint i = 0; i < rule->n_saved; i++)
    g_free(rule->saved[i].ops);
  g_free(rule);
}
