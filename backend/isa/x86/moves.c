#include "isa/x86/moves.h"

#include "isa/x86/decode.h"

#define WORD_BITS 64

typedef struct {
  ZydisDecodedInstruction head;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  guint64 end; /* the address of the next instruction */
} Instruction;

static guint8
dwarf_number(guint8 perf_number)
{
  for (guint number = 0; number < fw_isa_x86_64.n_registers; number++)
    if (fw_isa_x86_64.perf_number[number] == perf_number)
      return number;
  return FW_NO_REGISTER;
}

static FwWord
memory_of(const Instruction *instruction, const ZydisDecodedOperand *operand)
{
  FwWord word = {
      .kind = FW_WORD_MEMORY,
      .base = FW_NO_REGISTER,
      .number = operand->mem.disp.value,
      .is_indexed = operand->mem.index != ZYDIS_REGISTER_NONE,
  };

  if (!fw_x86_has_flat_address(&instruction->head, operand))
    return (FwWord){0};
  if (operand->mem.base == ZYDIS_REGISTER_RIP)
    word.number = (gint64)(instruction->end + word.number);
  else
    word.base = dwarf_number(fw_x86_register_number(operand->mem.base));
  return word;
}

static FwWord
word_of(const Instruction *instruction, guint index)
{
  const ZydisDecodedOperand *operand = &instruction->operands[index];
  guint8 number;

  if (operand->size != WORD_BITS)
    return (FwWord){0};
  if (fw_x86_is_access(operand))
    return memory_of(instruction, operand);
  if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
    return (FwWord){0};
  number = dwarf_number(fw_x86_register_number(operand->reg.value));
  return (FwWord){.kind = number == FW_NO_REGISTER ? FW_WORD_UNKNOWN : FW_WORD_REGISTER,
                  .base = number};
}

/* What `lea` computes. */
static FwWord
address_of(const Instruction *instruction)
{
  FwWord word = memory_of(instruction, &instruction->operands[1]);

  if (word.kind == FW_WORD_UNKNOWN || word.is_indexed)
    return (FwWord){0};
  if (word.base != FW_NO_REGISTER)
    return (FwWord){.kind = FW_WORD_REGISTER, .base = word.base, .addend = word.number};
  word.kind = FW_WORD_ADDRESS;
  return word;
}

/* What `add` or `sub` leaves in its first operand. */
static FwWord
sum_of(const Instruction *instruction, int sign)
{
  const ZydisDecodedOperand *constant = &instruction->operands[1];
  FwWord word = word_of(instruction, 0);

  if (constant->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return (FwWord){0};
  word.addend = sign * constant->imm.value.s;
  return word;
}

/* What the instruction leaves in its first operand, if it writes that. */
static FwWord
source_of(const Instruction *instruction)
{
  switch (instruction->head.mnemonic) {
  case ZYDIS_MNEMONIC_MOV:
  case ZYDIS_MNEMONIC_CMOVZ:
  case ZYDIS_MNEMONIC_CMOVNZ:
    return word_of(instruction, 1);
  case ZYDIS_MNEMONIC_LEA:
    return address_of(instruction);
  case ZYDIS_MNEMONIC_ADD:
    return sum_of(instruction, 1);
  case ZYDIS_MNEMONIC_SUB:
    return sum_of(instruction, -1);
  default:
    return (FwWord){0};
  }
}

static FwWord
tested_by(const Instruction *instruction)
{
  const ZydisDecodedOperand *left = &instruction->operands[0], *right = &instruction->operands[1];
  gboolean is_test = FALSE;

  if (instruction->head.mnemonic == ZYDIS_MNEMONIC_TEST)
    is_test = left->type == ZYDIS_OPERAND_TYPE_REGISTER && right->type == left->type &&
              right->reg.value == left->reg.value;
  else if (instruction->head.mnemonic == ZYDIS_MNEMONIC_CMP)
    is_test = right->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && right->imm.value.u == 0;
  return is_test ? word_of(instruction, 0) : (FwWord){0};
}

static FwWhen
condition_of(const Instruction *instruction)
{
  switch (instruction->head.mnemonic) {
  case ZYDIS_MNEMONIC_JZ:
  case ZYDIS_MNEMONIC_CMOVZ:
    return FW_WHEN_ZERO;
  case ZYDIS_MNEMONIC_JNZ:
  case ZYDIS_MNEMONIC_CMOVNZ:
    return FW_WHEN_NOT_ZERO;
  default:
    break;
  }
  if (instruction->head.meta.category == ZYDIS_CATEGORY_COND_BR)
    return FW_WHEN_OTHER;
  return FW_WHEN_ALWAYS;
}

static void
add_writes(const Instruction *instruction, FwMoves *moves)
{
  const ZydisDecodedOperand *first = &instruction->operands[0];
  FwWord target = word_of(instruction, 0);

  for (guint i = 0; i < instruction->head.operand_count; i++) {
    const ZydisDecodedOperand *operand = &instruction->operands[i];
    guint8 number = dwarf_number(fw_x86_written_register(operand));

    if (number != FW_NO_REGISTER)
      moves->written |= 1U << number;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && fw_x86_is_written(operand) &&
        operand->reg.value == ZYDIS_REGISTER_RFLAGS)
      moves->sets_flags = TRUE;
  }
  if (!fw_x86_is_written(first))
    return;
  /* A store of any other size spoils the word that was there. */
  if (target.kind != FW_WORD_UNKNOWN)
    fw_moves_add(moves, target, source_of(instruction));
  else if (fw_x86_is_access(first))
    fw_moves_add(moves, memory_of(instruction, first), (FwWord){0});
}

static FwMoves
read_moves(const guint8 *code, gsize length, guint64 address)
{
  Instruction instruction = {0};
  ZydisDecoder decoder;
  FwMoves moves;

  fw_x86_init_decoder(&decoder);
  if (!ZYAN_SUCCESS(
          ZydisDecoderDecodeFull(&decoder, code, length, &instruction.head, instruction.operands)))
    return (FwMoves){0};
  if (instruction.head.mnemonic == ZYDIS_MNEMONIC_UD2 ||
      instruction.head.meta.category == ZYDIS_CATEGORY_INTERRUPT)
    return (FwMoves){0};
  instruction.end = address + instruction.head.length;
  moves = (FwMoves){
      .control = fw_x86_read_control(code, length),
      .tested = tested_by(&instruction),
      .when = condition_of(&instruction),
  };
  add_writes(&instruction, &moves);
  return moves;
}

const struct FwMoveReader fw_x86_move_reader = {
    .read = read_moves,
    .result = 0,         /* rax */
    .first_argument = 5, /* rdi */
    .preserved = 0xf0c8, /* rbx, rbp, rsp, and r12 to r15 */
};
