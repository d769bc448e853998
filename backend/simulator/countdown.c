#include "simulator/countdown.h"

#include "simulator/ir.h"

#define FIRST_SHADOW 1

static ThreadId running = VG_INVALID_THREADID;
static ULong total_at_zero; /* what the total is when the countdown is zero */

void
fw_countdown_instrument(IRSB *block, const VexGuestLayout *layout, UInt n_accesses,
                        FwCountdownAlarm alarm)
{
  Int offset = FIRST_SHADOW * layout->total_sizeB;
  IRExpr *before = fw_ir_assign(block, IRExpr_Get(offset, Ity_I64));
  IRExpr *after = fw_ir_binary(block, Iop_Sub64, before, fw_ir_word(n_accesses));

  addStmtToIRSB(block, IRStmt_Put(offset, after));
  fw_ir_call(block, fw_ir_binary(block, Iop_CmpLT64S, after, fw_ir_word(0)), alarm,
             mkIRExprVec_1(fw_ir_word(n_accesses)));
}

static Long
read_countdown(void)
{
  Long value = 0;

  if (running != VG_INVALID_THREADID)
    VG_(get_shadow_regs_area)(running, (UChar *)&value, FIRST_SHADOW, 0, sizeof value);
  return value;
}

static void
write_countdown(Long value)
{
  VG_(set_shadow_regs_area)(running, FIRST_SHADOW, 0, sizeof value, (const UChar *)&value);
}

void
fw_countdown_resume(ThreadId thread)
{
  running = thread;
  write_countdown(0);
}

void
fw_countdown_pause(void)
{
  total_at_zero = fw_countdown_total();
  running = VG_INVALID_THREADID;
}

void
fw_countdown_restart(void)
{
  total_at_zero = 0;
}

ULong
fw_countdown_total(void)
{
  return total_at_zero - read_countdown();
}

void
fw_countdown_set(ULong n_accesses)
{
  total_at_zero = fw_countdown_total() + n_accesses;
  write_countdown((Long)n_accesses);
}

Bool
fw_countdown_count_one(void)
{
  Long after = read_countdown() - 1;

  write_countdown(after);
  return after < 0;
}
