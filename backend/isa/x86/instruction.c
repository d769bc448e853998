#include "isa/instruction.h"

#include <Zydis/Zydis.h>

guint8
fw_register_number(guint reg)
{
  /* From the order of the encoding: ax, cx, dx, bx, sp, bp, si, di. */
  static const guint8 numbers[] = {0, 2, 3, 1, 7, 6, 4, 5, 16, 17, 18, 19, 20, 21, 22, 23};
  ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

  return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
             ? numbers[whole - ZYDIS_REGISTER_RAX]
             : FW_NO_REGISTER;
}

static void
read_address(FwInstruction *result, const ZydisDecodedInstruction *instruction,
             const ZydisDecodedOperand *operands, const ZydisDecodedOperand *memory)
{
  result->base = fw_register_number(memory->mem.base);
  result->index = fw_register_number(memory->mem.index);
  result->scale = memory->mem.scale;
  result->displacement = memory->mem.disp.value;
  result->from_ip = memory->mem.base == ZYDIS_REGISTER_RIP;
  result->has_address =
      instruction->address_width == 64 && memory->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
      memory->mem.segment != ZYDIS_REGISTER_FS && memory->mem.segment != ZYDIS_REGISTER_GS;
  for (guint i = 0; i < instruction->operand_count; i++) {
    guint8 changed = operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                             (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
                         ? fw_register_number(operands[i].reg.value)
                         : FW_NO_REGISTER;

    result->has_address &=
        changed == FW_NO_REGISTER || (changed != result->base && changed != result->index);
  }
}

/* Only a plain move leaves the bytes that it moved in a general register or in itself. */
static void
read_value(FwInstruction *result, ZydisMnemonic mnemonic, const ZydisDecodedOperand *other)
{
  if (mnemonic != ZYDIS_MNEMONIC_MOV && mnemonic != ZYDIS_MNEMONIC_MOVNTI &&
      mnemonic != ZYDIS_MNEMONIC_MOVZX && mnemonic != ZYDIS_MNEMONIC_MOVSX &&
      mnemonic != ZYDIS_MNEMONIC_MOVSXD)
    return;
  if (other->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    result->immediate = other->imm.value.u;
  } else if (other->type == ZYDIS_OPERAND_TYPE_REGISTER) {
    result->source = fw_register_number(other->reg.value);
    result->source_shift =
        other->reg.value >= ZYDIS_REGISTER_AH && other->reg.value <= ZYDIS_REGISTER_BH ? 8 : 0;
  }
  result->has_value =
      other->type == ZYDIS_OPERAND_TYPE_IMMEDIATE || result->source != FW_NO_REGISTER;
}

FwInstruction
fw_instruction_decode(const guint8 *code, gsize length)
{
  FwInstruction result = {.source = FW_NO_REGISTER};
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  ZydisDecodedInstruction instruction;
  ZydisDecoder decoder;
  guint n_accesses = 0;

  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, length, &instruction, operands)))
    return result;
  result.length = instruction.length;
  result.repeats = (instruction.attributes &
                    (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) != 0;
  for (guint i = 0; i < instruction.operand_count && instruction.mnemonic != ZYDIS_MNEMONIC_NOP;
       i++) {
    const ZydisDecodedOperand *operand = &operands[i];

    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || !operand->actions)
      continue;
    result.reads |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
    result.writes |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    result.size = CLAMP(operand->size / 8, 1, G_MAXUINT8);
    read_address(&result, &instruction, operands, operand);
    if (i < 2 && instruction.operand_count == 2)
      read_value(&result, instruction.mnemonic, &operands[1 - i]);
    result.has_address &= ++n_accesses == 1;
  }
  result.is_simple = n_accesses == 1;
  return result;
}
