#include "simulator/fast-path.h"

#include "simulator/ir.h"

#define ENTRY_SHIFT 4
_Static_assert(sizeof(FwFastEntry) == 1 << ENTRY_SHIFT, "an entry is found by a shift");

FwFastEntry fw_fast_path[FW_FAST_ENTRIES];

void
fw_fast_path_empty(void)
{
  for (UInt i = 0; i < FW_FAST_ENTRIES; i++)
    fw_fast_path[i] = (FwFastEntry){.for_loads = FW_FAST_NOTHING, .for_stores = FW_FAST_NOTHING};
}

/* The plain version is:
 *
 *   entry = fw_fast_path[line % FW_FAST_ENTRIES];
 *   return entry.for_loads + address > FW_SIMULATED_LINE_BYTES - size;
 *
 * Here, one shift and one mask give the entry's offset in the table. */
IRExpr *
fw_fast_path_add_test(IRSB *block, IRExpr *address, UInt size, Bool is_store)
{
  const UWord *first = is_store ? &fw_fast_path[0].for_stores : &fw_fast_path[0].for_loads;
  IRExpr *mask = fw_ir_word((FW_FAST_ENTRIES - 1) << ENTRY_SHIFT);
  IRExpr *shifted = fw_ir_shift_right(block, address, FW_LINE_SHIFT - ENTRY_SHIFT);
  IRExpr *offset_in_table = fw_ir_binary(block, Iop_And64, shifted, mask);
  IRExpr *entry = fw_ir_binary(block, Iop_Add64, offset_in_table, fw_ir_word((UWord)first));
  IRExpr *offset_in_line = fw_ir_binary(block, Iop_Add64, fw_ir_load(block, entry), address);
  IRExpr *is_inside =
      fw_ir_binary(block, Iop_CmpLE64U, offset_in_line, fw_ir_word(FW_SIMULATED_LINE_BYTES - size));

  return fw_ir_assign(block, IRExpr_Unop(Iop_Not1, is_inside));
}
