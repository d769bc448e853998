#include "isa/x86/decode.h"

#include "isa/x86/registers.h"

void
fw_x86_init_decoder(ZydisDecoder *decoder)
{
  ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
}

guint8
fw_x86_register_number(ZydisRegister reg)
{
  /* Zydis lists the registers in the order of their encoding. */
  static const guint8 numbers[] = {
      FW_X86_AX, FW_X86_CX, FW_X86_DX,  FW_X86_BX,  FW_X86_SP,  FW_X86_BP,  FW_X86_SI,  FW_X86_DI,
      FW_X86_R8, FW_X86_R9, FW_X86_R10, FW_X86_R11, FW_X86_R12, FW_X86_R13, FW_X86_R14, FW_X86_R15,
  };
  ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

  if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
    return FW_NO_REGISTER;
  return numbers[whole - ZYDIS_REGISTER_RAX];
}

guint8
fw_x86_written_register(const ZydisDecodedOperand *operand)
{
  if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || !fw_x86_is_written(operand))
    return FW_NO_REGISTER;
  return fw_x86_register_number(operand->reg.value);
}

static void
describe_address(FwInstruction *result, const ZydisDecodedInstruction *instruction,
                 const ZydisDecodedOperand *operands, const ZydisDecodedOperand *access)
{
  result->base = fw_x86_register_number(access->mem.base);
  result->index = fw_x86_register_number(access->mem.index);
  result->scale = access->mem.scale;
  result->displacement = access->mem.disp.value;
  result->from_ip = access->mem.base == ZYDIS_REGISTER_RIP;
  result->has_address =
      access->mem.type == ZYDIS_MEMOP_TYPE_MEM && fw_x86_has_flat_address(instruction, access);

  for (guint i = 0; i < instruction->operand_count; i++) {
    guint8 written = fw_x86_written_register(&operands[i]);

    if (written != FW_NO_REGISTER && (written == result->base || written == result->index))
      result->has_address = FALSE;
  }
}

/* Only a plain move leaves the bytes that it moved in a general register or in its own encoding. */
static gboolean
is_plain_move(ZydisMnemonic mnemonic)
{
  switch (mnemonic) {
  case ZYDIS_MNEMONIC_MOV:
  case ZYDIS_MNEMONIC_MOVNTI:
  case ZYDIS_MNEMONIC_MOVZX:
  case ZYDIS_MNEMONIC_MOVSX:
  case ZYDIS_MNEMONIC_MOVSXD:
    return TRUE;
  default:
    return FALSE;
  }
}

/* @other is the operand of a move that is not its memory. */
static void
describe_value(FwInstruction *result, const ZydisDecodedOperand *other)
{
  if (other->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    result->immediate = other->imm.value.u;
    result->has_value = TRUE;
  } else if (other->type == ZYDIS_OPERAND_TYPE_REGISTER) {
    result->source = fw_x86_register_number(other->reg.value);
    result->source_shift = fw_x86_is_high_byte(other->reg.value) ? 8 : 0;
    result->has_value = result->source != FW_NO_REGISTER;
  }
}

FwInstruction
fw_x86_decode(const guint8 *code, gsize length)
{
  FwInstruction result = {.source = FW_NO_REGISTER};
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  ZydisDecodedInstruction instruction;
  ZydisDecoder decoder;
  guint n_accesses = 0;

  fw_x86_init_decoder(&decoder);
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, length, &instruction, operands)))
    return result;
  result.length = instruction.length;
  result.repeats = fw_x86_repeats(&instruction);
  /* A long nop has a memory operand that it never touches. */
  if (instruction.mnemonic == ZYDIS_MNEMONIC_NOP)
    return result;

  for (guint i = 0; i < instruction.operand_count; i++) {
    const ZydisDecodedOperand *operand = &operands[i];

    if (!fw_x86_is_access(operand))
      continue;
    n_accesses++;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
      result.reads = TRUE;
    if (fw_x86_is_written(operand))
      result.writes = TRUE;
    result.size = fw_x86_access_bytes(operand);
    describe_address(&result, &instruction, operands, operand);
    if (instruction.operand_count == 2 && is_plain_move(instruction.mnemonic))
      describe_value(&result, &operands[i == 0 ? 1 : 0]);
  }
  result.is_simple = n_accesses == 1;
  if (!result.is_simple)
    result.has_address = FALSE;
  return result;
}

static FwControlKind
control_kind(const ZydisDecodedInstruction *instruction)
{
  switch (instruction->meta.category) {
  case ZYDIS_CATEGORY_COND_BR:
    return FW_CONTROL_BRANCH;
  case ZYDIS_CATEGORY_UNCOND_BR:
    return FW_CONTROL_JUMP;
  case ZYDIS_CATEGORY_CALL:
  case ZYDIS_CATEGORY_SYSCALL:
  case ZYDIS_CATEGORY_INTERRUPT:
    return FW_CONTROL_CALL;
  case ZYDIS_CATEGORY_RET:
    return FW_CONTROL_RETURN;
  default:
    return instruction->mnemonic == ZYDIS_MNEMONIC_NOP ? FW_CONTROL_NOP : FW_CONTROL_NEXT;
  }
}

FwControl
fw_x86_read_control(const guint8 *code, gsize length)
{
  ZydisDecodedInstruction instruction;
  ZydisDecoder decoder;

  fw_x86_init_decoder(&decoder);
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code, length, &instruction)))
    return (FwControl){0};
  return fw_x86_control_of(&instruction);
}

FwControl
fw_x86_control_of(const ZydisDecodedInstruction *instruction)
{
  FwControl control = {.length = instruction->length, .kind = control_kind(instruction)};

  if (instruction->raw.imm[0].is_relative) {
    control.has_target = TRUE;
    control.distance = instruction->length + instruction->raw.imm[0].value.s;
  }
  return control;
}
