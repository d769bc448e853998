#include "isa/x86/stack.h"

#include "isa/x86/decode.h"
#include "model/values.h"

#define CALL_RELATIVE 0xe8
#define CALL_RELATIVE_BYTES 5
/* An indirect call is this opcode, with 2 in the middle bits of the next byte. */
#define CALL_INDIRECT 0xff
#define IS_INDIRECT_CALL(modrm) (((modrm) >> 3 & 7) == 2)
#define LONGEST_INDIRECT_CALL 7

typedef struct {
  const FwIsa *isa;
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoded;

/* DWARF's number for the general register that @reg is a part of, or FW_NO_REGISTER. */
static guint8
dwarf_number(const FwIsa *isa, ZydisRegister reg)
{
  guint8 perf_number = fw_x86_register_number(reg);

  for (guint number = 0; number < isa->n_registers; number++)
    if (isa->perf_number[number] == perf_number)
      return number;
  return FW_NO_REGISTER;
}

static guint8
whole_register(const Decoded *decoded, guint index)
{
  const ZydisDecodedOperand *operand = &decoded->operands[index];

  if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || operand->size != 8 * decoded->isa->word_bytes)
    return FW_NO_REGISTER;
  return dwarf_number(decoded->isa, operand->reg.value);
}

/* The register of an address that has only that and a displacement. */
static guint8
plain_base(const Decoded *decoded, guint index)
{
  const ZydisDecodedOperand *operand = &decoded->operands[index];

  if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.index != ZYDIS_REGISTER_NONE)
    return FW_NO_REGISTER;
  return dwarf_number(decoded->isa, operand->mem.base);
}

/* For an instruction that sets the register @to to the register @from plus @offset. */
static void
describe_sum(const FwIsa *isa, guint8 to, guint8 from, gint64 offset, FwStackEffect *effect)
{
  if (to == isa->sp && (from == isa->sp || from == isa->fp)) {
    effect->sp_is_from_fp = from == isa->fp;
    effect->sp_change = offset;
    effect->sp_is_lost = FALSE;
  } else if (to == isa->fp && from == isa->sp) {
    effect->sets_fp = TRUE;
    effect->fp_offset = offset;
  }
}

static void
describe_move(const Decoded *decoded, FwStackEffect *effect)
{
  const FwIsa *isa = decoded->isa;

  if (plain_base(decoded, 0) == isa->sp) {
    effect->stored = whole_register(decoded, 1);
    effect->slot = decoded->operands[0].mem.disp.value;
  } else if (plain_base(decoded, 1) == isa->sp) {
    effect->loaded = whole_register(decoded, 0);
    effect->slot = decoded->operands[1].mem.disp.value;
  } else {
    describe_sum(isa, whole_register(decoded, 0), whole_register(decoded, 1), 0, effect);
  }
}

static void
describe_push_or_pop(const Decoded *decoded, FwStackEffect *effect)
{
  gint64 bytes = decoded->instruction.operand_width / 8;

  if (decoded->instruction.meta.category == ZYDIS_CATEGORY_PUSH ||
      decoded->instruction.mnemonic == ZYDIS_MNEMONIC_PUSHFQ ||
      decoded->instruction.mnemonic == ZYDIS_MNEMONIC_PUSHFD) {
    effect->sp_change = -bytes;
    if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_PUSH)
      effect->stored = whole_register(decoded, 0);
  } else {
    effect->popped_bytes = bytes;
    if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_POP)
      effect->loaded = whole_register(decoded, 0);
  }
  effect->sp_is_lost = effect->loaded == decoded->isa->sp;
}

static void
describe(const Decoded *decoded, FwStackEffect *effect)
{
  const FwIsa *isa = decoded->isa;
  const ZydisDecodedOperand *source = &decoded->operands[1];
  guint8 target = whole_register(decoded, 0);

  switch (decoded->instruction.mnemonic) {
  case ZYDIS_MNEMONIC_PUSH:
  case ZYDIS_MNEMONIC_PUSHFD:
  case ZYDIS_MNEMONIC_PUSHFQ:
  case ZYDIS_MNEMONIC_POP:
  case ZYDIS_MNEMONIC_POPFD:
  case ZYDIS_MNEMONIC_POPFQ:
    describe_push_or_pop(decoded, effect);
    break;
  case ZYDIS_MNEMONIC_LEAVE:
    describe_sum(isa, isa->sp, isa->fp, 0, effect);
    effect->loaded = isa->fp;
    effect->popped_bytes = isa->word_bytes;
    break;
  case ZYDIS_MNEMONIC_MOV:
    describe_move(decoded, effect);
    break;
  case ZYDIS_MNEMONIC_LEA:
    describe_sum(isa, target, plain_base(decoded, 1), source->mem.disp.value, effect);
    break;
  case ZYDIS_MNEMONIC_ADD:
  case ZYDIS_MNEMONIC_SUB:
    if (target == isa->sp && source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
      describe_sum(isa, target, target,
                   decoded->instruction.mnemonic == ZYDIS_MNEMONIC_ADD ? source->imm.value.s
                                                                       : -source->imm.value.s,
                   effect);
    break;
  case ZYDIS_MNEMONIC_CALL:
    effect->sp_is_lost = FALSE;
    /* 32-bit code finds its own address by calling the next instruction. */
    if (effect->control.has_target && effect->control.distance == effect->control.length) {
      effect->control = (FwControl){.length = effect->control.length};
      effect->sp_change = -(gint64)isa->word_bytes;
    }
    break;
  case ZYDIS_MNEMONIC_SYSCALL:
  case ZYDIS_MNEMONIC_INT:
    effect->enters_kernel = TRUE;
    effect->sp_is_lost = FALSE;
    break;
  case ZYDIS_MNEMONIC_HLT:
  case ZYDIS_MNEMONIC_INT3:
  case ZYDIS_MNEMONIC_UD2:
    effect->halts = TRUE;
    break;
  default:
    break;
  }
}

static FwStackEffect
read_stack_effect(const FwIsa *isa, const ZydisDecoder *decoder, const guint8 *code, gsize length)
{
  FwStackEffect effect = {.stored = FW_NO_REGISTER, .loaded = FW_NO_REGISTER};
  Decoded decoded = {.isa = isa};

  if (!ZYAN_SUCCESS(
          ZydisDecoderDecodeFull(decoder, code, length, &decoded.instruction, decoded.operands)))
    return effect;
  effect.control = fw_x86_control_of(&decoded.instruction);
  for (guint i = 0; i < decoded.instruction.operand_count; i++) {
    const ZydisDecodedOperand *operand = &decoded.operands[i];
    guint reg;

    if (fw_x86_written_register(operand) == FW_NO_REGISTER)
      continue;
    reg = dwarf_number(isa, operand->reg.value);
    if (reg < FW_MAX_REGISTERS)
      effect.written |= 1U << reg;
  }
  effect.sp_is_lost = FW_HAS(effect.written, isa->sp);
  describe(&decoded, &effect);
  return effect;
}

FwStackEffect
fw_x86_64_read_stack_effect(const guint8 *code, gsize length)
{
  ZydisDecoder decoder;

  fw_x86_init_decoder(&decoder);
  return read_stack_effect(&fw_isa_x86_64, &decoder, code, length);
}

FwStackEffect
fw_x86_32_read_stack_effect(const guint8 *code, gsize length)
{
  ZydisDecoder decoder;

  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
  return read_stack_effect(&fw_isa_x86_32, &decoder, code, length);
}

/* Without its prefixes. @code starts with the opcode, and has at least two bytes. */
static gsize
indirect_call_bytes(const guint8 *code, gsize length)
{
  const guint register_mode = 3, with_index = 4, without_base = 5;
  guint mode = code[1] >> 6, operand = code[1] & 7;
  gboolean has_index = mode != register_mode && operand == with_index;
  gsize bytes = has_index ? 3 : 2;

  if (mode == register_mode || bytes > length)
    return bytes;
  if (mode == 1)
    return bytes + sizeof(gint8);
  if (mode == 2 || (has_index ? code[2] & 7U : operand) == without_base)
    return bytes + sizeof(gint32);
  return bytes;
}

FwCallKind
fw_x86_find_call(const guint8 *code, gsize end)
{
  /* call *%gs:0x10 */
  static const guint8 gate[] = {0x65, 0xff, 0x15, 0x10, 0, 0, 0};

  if (end >= sizeof gate && memcmp(code + end - sizeof gate, gate, sizeof gate) == 0)
    return FW_CALL_OF_GATE;
  if (end >= CALL_RELATIVE_BYTES && code[end - CALL_RELATIVE_BYTES] == CALL_RELATIVE)
    return FW_CALL_SOME;
  for (gsize bytes = 2; bytes <= MIN(end, LONGEST_INDIRECT_CALL); bytes++) {
    const guint8 *start = code + end - bytes;

    if (start[0] == CALL_INDIRECT && IS_INDIRECT_CALL(start[1]) &&
        indirect_call_bytes(start, bytes) == bytes)
      return FW_CALL_SOME;
  }
  return FW_CALL_NONE;
}
