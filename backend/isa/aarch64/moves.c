#include "isa/aarch64/moves.h"

#include "isa/aarch64/access.h"
#include "isa/aarch64/control.h"

#define WORD_BYTES 8
#define PAGE_BYTES 4096

static gboolean
is_called(const FwArmInstruction *instruction, const char *mnemonic)
{
  return strcmp(instruction->mnemonic, mnemonic) == 0;
}

static FwWord
register_word(guint8 reg)
{
  return (FwWord){.kind = reg == FW_NO_REGISTER ? FW_WORD_UNKNOWN : FW_WORD_REGISTER, .base = reg};
}

static FwWord
word_of(const FwArmOperand *operand)
{
  if (operand->kind != FW_ARM_GENERAL || operand->bytes != WORD_BYTES || operand->shift_bits != 0)
    return (FwWord){0};
  return register_word(operand->reg);
}

/* The word number @index of @access. */
static FwWord
memory_of(const FwInstruction *access, guint index)
{
  if (!access->has_address || access->from_ip)
    return (FwWord){0};
  return (FwWord){
      .kind = FW_WORD_MEMORY,
      .base = access->base,
      .number = access->displacement + (gint64)index * WORD_BYTES,
      .is_indexed = access->index != FW_NO_REGISTER,
  };
}

static void
add_transfers(const FwArmAccess *access, FwMoves *moves)
{
  const FwInstruction *transfer = &access->instruction;
  const guint8 stored[] = {transfer->source, transfer->second_source};
  guint n_stored = transfer->is_pair ? 2 : 1;

  if (access->n_loaded > 0 && transfer->size == access->n_loaded * WORD_BYTES) {
    for (guint i = 0; i < access->n_loaded; i++)
      fw_moves_add(moves, register_word(access->loaded[i]), memory_of(transfer, i));
  } else if (transfer->has_value && transfer->size == n_stored * WORD_BYTES) {
    for (guint i = 0; i < n_stored; i++)
      fw_moves_add(moves, memory_of(transfer, i), register_word(stored[i]));
  } else if (transfer->writes) {
    /* Any other store spoils the words that were there. */
    for (guint i = 0; i < 2 && i * WORD_BYTES < transfer->size; i++)
      fw_moves_add(moves, memory_of(transfer, i), (FwWord){0});
  }
}

static void
add_write_back(const FwArmAccess *access, FwMoves *moves)
{
  FwWord base = register_word(access->instruction.base);
  FwWord moved = base;

  moved.addend = access->step;
  if (access->writes_back && access->step_register == FW_NO_REGISTER)
    fw_moves_add(moves, base, moved);
}

/* What `add` or `sub` computes. */
static FwWord
sum_of(const FwArmOperand *operands, int sign)
{
  FwWord word = word_of(&operands[1]);

  if (operands[2].kind != FW_ARM_CONSTANT)
    return (FwWord){0};
  word.addend = sign * (gint64)((guint64)operands[2].constant << operands[2].shift_bits);
  return word;
}

/* What an instruction at @address, which is no access, leaves in its first operand. */
static FwWord
source_of(const FwArmInstruction *instruction, guint64 address)
{
  const FwArmOperand *operands = instruction->operands;

  if (is_called(instruction, "mov"))
    return word_of(&operands[1]);
  if (is_called(instruction, "add") || is_called(instruction, "sub"))
    return sum_of(operands, is_called(instruction, "add") ? 1 : -1);
  if (is_called(instruction, "adrp"))
    address -= address % PAGE_BYTES;
  else if (!is_called(instruction, "adr"))
    return (FwWord){0};
  return (FwWord){
      .kind = FW_WORD_ADDRESS,
      .base = FW_NO_REGISTER,
      .number = (gint64)(address + operands[1].constant),
  };
}

/* `csel` takes one of two registers. The move is that of the case in which the tested word is not
 * zero, because a trail never takes the other. */
static void
add_selection(const FwArmInstruction *instruction, FwMoves *moves)
{
  enum { EQUAL, NOT_EQUAL };
  guint condition = fw_arm_field(instruction->word, 15, 12);

  if (condition != EQUAL && condition != NOT_EQUAL)
    return;
  moves->when = FW_WHEN_NOT_ZERO;
  fw_moves_add(moves, word_of(&instruction->operands[0]),
               word_of(&instruction->operands[condition == NOT_EQUAL ? 1 : 2]));
}

static void
add_condition(const FwArmInstruction *instruction, FwMoves *moves)
{
  if (is_called(instruction, "cbz") || is_called(instruction, "cbnz")) {
    moves->tested = word_of(&instruction->operands[0]);
    /* A test of less than a word is not one of the flags either. */
    if (moves->tested.kind == FW_WORD_UNKNOWN)
      moves->when = FW_WHEN_OTHER;
    else
      moves->when = is_called(instruction, "cbz") ? FW_WHEN_ZERO : FW_WHEN_NOT_ZERO;
  } else if (is_called(instruction, "b.eq")) {
    moves->when = FW_WHEN_ZERO;
  } else {
    moves->when = is_called(instruction, "b.ne") ? FW_WHEN_NOT_ZERO : FW_WHEN_OTHER;
  }
}

static void
add_arithmetic(const FwArmInstruction *instruction, guint64 address, FwMoves *moves)
{
  static const char *const flag_setters[] = {"cmp",  "cmn",   "tst",   "ccmp",   "ccmn", "adds",
                                             "subs", "ands",  "bics",  "negs",   "adcs", "sbcs",
                                             "fcmp", "fcmpe", "fccmp", "fccmpe", NULL};
  const FwArmOperand *operands = instruction->operands;

  moves->sets_flags = g_strv_contains(flag_setters, instruction->mnemonic);
  if (is_called(instruction, "cmp") && operands[1].kind == FW_ARM_CONSTANT &&
      operands[1].constant == 0)
    moves->tested = word_of(&operands[0]);
  if (is_called(instruction, "csel"))
    add_selection(instruction, moves);
  else if (moves->written != 0)
    fw_moves_add(moves, word_of(&operands[0]), source_of(instruction, address));
}

static FwMoves
read_moves(const guint8 *code, gsize length, guint64 address)
{
  FwMoves moves = {.control = fw_arm_read_control(code, length)};
  FwArmInstruction instruction;
  FwArmAccess access;

  if (moves.control.length == 0)
    return moves;
  fw_arm_disassemble(code, &instruction);
  if (is_called(&instruction, "brk"))
    return (FwMoves){0};
  access = fw_arm_describe_access(&instruction);
  moves.written = fw_arm_written_registers(&instruction, &access);
  if (moves.control.kind == FW_CONTROL_BRANCH) {
    add_condition(&instruction, &moves);
  } else if (access.instruction.size > 0) {
    add_transfers(&access, &moves);
    add_write_back(&access, &moves);
  } else {
    add_arithmetic(&instruction, address, &moves);
  }
  return moves;
}

const struct FwMoveReader fw_arm_move_reader = {
    .read = read_moves,
    .result = 0,
    .first_argument = 0,
    .preserved = 0xbff80000, /* x19 to x29, and sp */
};
