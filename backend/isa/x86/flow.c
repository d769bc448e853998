/* To find the access that a sample belongs to, one has to walk backwards from the sampled
 * instruction. x86 code cannot be decoded backwards, because its instructions differ in length; and
 * the instruction before in memory is not always the one that ran before.
 *
 * So the function is decoded once from its start. That sweep marks where each instruction starts,
 * and how control can arrive there: by falling through, by one jump, or in a way that cannot be
 * traced. An instruction has a predecessor only if there is exactly one way to reach it. Indirect
 * jumps have no known targets, so they only set a flag that tells callers to trust the marks less.
 *
 * The sweep takes linear time, and keeps a byte for each byte of code. */
#include "isa/x86/flow.h"

#include "isa/x86/decode.h"

enum {
  STARTS = 1 << 0,      /* an instruction starts here */
  FALLEN_INTO = 1 << 1, /* the instruction before goes on to this one */
  UNTRACEABLE = 1 << 2, /* several jumps lead here, or control comes from outside the function */
};

/* Compilers put nops between a jump and the aligned code after it. Nothing reaches them, so they
 * must not count as a second way into that code. */
static gboolean
is_padding(const FwFlow *flow, guint32 offset, const ZydisDecodedInstruction *instruction)
{
  return instruction->mnemonic == ZYDIS_MNEMONIC_NOP &&
         !(flow->marks[offset] & (FALLEN_INTO | UNTRACEABLE)) &&
         !fw_int_map_get(&flow->jumps, offset);
}

static void
mark_next(FwFlow *flow, guint32 offset, const ZydisDecodedInstruction *instruction)
{
  guint32 next = offset + instruction->length;

  switch (instruction->meta.category) {
  case ZYDIS_CATEGORY_CALL:
  case ZYDIS_CATEGORY_SYSCALL:
  case ZYDIS_CATEGORY_INTERRUPT:
    flow->marks[next] |= UNTRACEABLE;
    break;
  case ZYDIS_CATEGORY_UNCOND_BR:
  case ZYDIS_CATEGORY_RET:
    break;
  default:
    if (!is_padding(flow, offset, instruction))
      flow->marks[next] |= FALLEN_INTO;
  }
}

static void
mark_target(FwFlow *flow, guint32 offset, const ZydisDecodedInstruction *instruction)
{
  guint64 target = (guint64)offset + instruction->length + instruction->raw.imm[0].value.s;
  guint32 first_jump;

  if (target >= flow->length)
    return;
  first_jump = fw_int_map_intern(&flow->jumps, target, offset + 1) - 1;
  if (first_jump != offset)
    flow->marks[target] |= UNTRACEABLE;
}

FwFlow *
fw_x86_flow_new(const guint8 *code, guint32 length)
{
  FwFlow *flow = g_new(FwFlow, 1);
  ZydisDecoder decoder;
  guint32 offset = 0;

  *flow = (FwFlow){.code = code, .length = length, .marks = g_malloc0(length + 1)};
  flow->marks[0] = UNTRACEABLE;
  fw_x86_init_decoder(&decoder);
  while (offset < length) {
    ZydisDecodedInstruction instruction;

    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code + offset, length - offset,
                                                    &instruction)))
      break;
    flow->marks[offset] |= STARTS;
    mark_next(flow, offset, &instruction);
    if (instruction.raw.imm[0].is_relative)
      mark_target(flow, offset, &instruction);
    else if (instruction.meta.category == ZYDIS_CATEGORY_UNCOND_BR)
      flow->has_unknown_jumps = TRUE;
    offset += instruction.length;
  }
  /* If more than one cut instruction is left, that code may jump anywhere. */
  if (length - offset >= ZYDIS_MAX_INSTRUCTION_LENGTH)
    flow->has_unknown_jumps = TRUE;
  return flow;
}

void
fw_x86_flow_free(FwFlow *flow)
{
  fw_int_map_clear(&flow->jumps);
  g_free(flow->marks);
  g_free(flow);
}

gboolean
fw_x86_flow_starts_at(const FwFlow *flow, guint32 offset)
{
  return offset < flow->length && (flow->marks[offset] & STARTS);
}

gint64
fw_x86_flow_before(const FwFlow *flow, guint32 offset)
{
  if (!fw_x86_flow_starts_at(flow, offset))
    return FW_X86_NO_OFFSET;
  for (gint64 start = (gint64)offset - 1; start >= 0; start--)
    if (flow->marks[start] & STARTS)
      return start;
  return FW_X86_NO_OFFSET;
}

gint64
fw_x86_flow_predecessor(const FwFlow *flow, guint32 offset)
{
  guint32 jump = fw_int_map_get(&flow->jumps, offset);

  if (flow->marks[offset] == (STARTS | FALLEN_INTO) && !jump)
    return fw_x86_flow_before(flow, offset);
  if (flow->marks[offset] == STARTS && jump)
    return jump - 1;
  return FW_X86_NO_OFFSET;
}
