#include "isa/x86/flow.h"

#include <Zydis/Zydis.h>

enum {
  STARTS = 1,
  FALLEN_INTO = 2,
  UNCERTAIN = 4, /* several jumps lead here, or a return */
};

FwFlow *
fw_flow_new(const guint8 *code, guint32 length)
{
  FwFlow *flow = g_memdup2(&(FwFlow){code, length, g_malloc0(length + 1)}, sizeof *flow);
  ZydisDecodedInstruction instruction;
  ZydisDecoder decoder;
  guint32 at = 0;

  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  flow->marks[0] = UNCERTAIN;
  for (; at < length && ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code + at,
                                                                   length - at, &instruction));
       at += instruction.length) {
    ZydisInstructionCategory kind = instruction.meta.category;
    guint64 next = at + instruction.length, target = next + instruction.raw.imm[0].value.s;
    gboolean is_padding = instruction.mnemonic == ZYDIS_MNEMONIC_NOP &&
                          !(flow->marks[at] & ~STARTS) && !fw_int_map_get(&flow->jumps, at);

    flow->marks[at] |= STARTS;
    if (kind == ZYDIS_CATEGORY_CALL || kind == ZYDIS_CATEGORY_SYSCALL ||
        kind == ZYDIS_CATEGORY_INTERRUPT)
      flow->marks[next] |= UNCERTAIN;
    else if (kind != ZYDIS_CATEGORY_UNCOND_BR && kind != ZYDIS_CATEGORY_RET && !is_padding)
      flow->marks[next] |= FALLEN_INTO;
    if (!instruction.raw.imm[0].is_relative)
      flow->has_table |= kind == ZYDIS_CATEGORY_UNCOND_BR;
    else if (target < length && fw_int_map_intern(&flow->jumps, target, at + 1) != at + 1)
      flow->marks[target] |= UNCERTAIN;
  }
  flow->has_table |= length - at >= ZYDIS_MAX_INSTRUCTION_LENGTH;
  return flow;
}

void
fw_flow_free(FwFlow *flow)
{
  fw_int_map_clear(&flow->jumps);
  g_free(flow->marks);
  g_free(flow);
}

gboolean
fw_flow_starts_at(const FwFlow *flow, guint32 offset)
{
  return offset < flow->length && (flow->marks[offset] & STARTS);
}

gint64
fw_flow_above(const FwFlow *flow, guint32 offset)
{
  for (guint32 back = 1; fw_flow_starts_at(flow, offset) && back <= offset; back++)
    if (flow->marks[offset - back] & STARTS)
      return offset - back;
  return -1;
}

gint64
fw_flow_predecessor(const FwFlow *flow, guint32 offset)
{
  guint32 jump = fw_int_map_get(&flow->jumps, offset);

  if (flow->marks[offset] == (STARTS | FALLEN_INTO))
    return jump ? -1 : fw_flow_above(flow, offset);
  return flow->marks[offset] == STARTS ? (gint64)jump - 1 : -1;
}
