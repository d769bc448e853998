/* Shorthands for adding statements to a block of VEX's flat IR, in which every operand is a
 * constant or a temporary. Each that returns an expression returns such an operand. */
#pragma once

#include "simulator/core.h"

static inline IRExpr *
fw_ir_word(UWord value)
{
  return mkIRExpr_HWord(value);
}

static inline IRExpr *
fw_ir_assign(IRSB *block, IRExpr *value)
{
  IRTemp temporary = newIRTemp(block->tyenv, typeOfIRExpr(block->tyenv, value));

  addStmtToIRSB(block, IRStmt_WrTmp(temporary, value));
  return IRExpr_RdTmp(temporary);
}

static inline IRExpr *
fw_ir_binary(IRSB *block, IROp operation, IRExpr *left, IRExpr *right)
{
  return fw_ir_assign(block, IRExpr_Binop(operation, left, right));
}

static inline IRExpr *
fw_ir_shift_right(IRSB *block, IRExpr *value, UChar bits)
{
  return fw_ir_binary(block, Iop_Shr64, value, IRExpr_Const(IRConst_U8(bits)));
}

static inline IRExpr *
fw_ir_load(IRSB *block, IRExpr *address)
{
  return fw_ir_assign(block, IRExpr_Load(Iend_LE, Ity_I64, address));
}

/* Calls @function with the vector @arguments, unless @guard is given and is false. */
#define fw_ir_call(block, guard, function, arguments)                                              \
  fw_ir_call_named(block, guard, #function, function, arguments)

static inline void
fw_ir_call_named(IRSB *block, IRExpr *guard, const HChar *name, void *function, IRExpr **arguments)
{
  IRDirty *call = unsafeIRDirty_0_N(0, name, VG_(fnptr_to_fnentry)(function), arguments);

  if (guard)
    call->guard = guard;
  addStmtToIRSB(block, IRStmt_Dirty(call));
}
