/* The result starts in rax. A move between whole registers copies it, and so does a move to the
 * stack and back. Any other write loses it there, so a pointer that was moved past a header no
 * longer counts.
 *
 * The trail is one path that the program can really take. At a test of the result for NULL, it goes
 * the way of success. At any other conditional jump it goes straight on. It goes past a call, such
 * as that of a constructor, with the registers that a call preserves. But a call behind a condition
 * may be one that never returns, and unrelated code would follow it, so there the trail ends. It
 * also ends at a return, and at a jump that is indirect or goes backwards. */
#include "isa/x86/trail.h"

#include "isa/isa.h"
#include "isa/x86/decode.h"
#include "model/values.h"

#define RESULT_REGISTER 0
#define WORD_BITS 64
/* rbx, rbp and r12 to r15. */
#define PRESERVED_REGISTERS 0xf048U
#define MAX_SPILLS 4

/* What is known before an instruction. */
typedef struct {
  guint32 holders;
  guint32 loaded; /* the registers that were last read from their place in @sources */
  FwTrailPlace sources[FW_MAX_REGISTERS];
  FwTrailPlace spills[MAX_SPILLS]; /* the places on the stack that have the result */
  guint n_spills;
  gboolean has_tested_result; /* the zero flag says whether it is NULL */
  gboolean is_conditional;    /* the trail has passed a jump that might have been taken */
} State;

typedef struct {
  ZydisDecodedInstruction head;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  guint32 end; /* the offset of the next instruction */
} Instruction;

static guint8
dwarf_number(guint8 perf_number)
{
  for (guint number = 0; number < fw_isa_x86_64.n_registers; number++)
    if (fw_isa_x86_64.perf_number[number] == perf_number)
      return number;
  return FW_NO_REGISTER;
}

/* The bit of the whole general register that @operand is, or 0. */
static guint32
register_bit(const ZydisDecodedOperand *operand)
{
  guint8 number;

  if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || operand->size != WORD_BITS)
    return 0;
  number = dwarf_number(fw_x86_register_number(operand->reg.value));
  return number == FW_NO_REGISTER ? 0 : 1U << number;
}

/* An index is ignored, because all elements of an array have one type. */
static gboolean
find_place(const Instruction *instruction, const ZydisDecodedOperand *operand, FwTrailPlace *place)
{
  if (!fw_x86_is_access(operand) || !fw_x86_has_flat_address(&instruction->head, operand))
    return FALSE;
  if (operand->mem.base == ZYDIS_REGISTER_RIP) {
    *place = (FwTrailPlace){
        .base = FW_NO_REGISTER,
        .displacement = instruction->end + operand->mem.disp.value,
    };
    return TRUE;
  }
  *place = (FwTrailPlace){
      .base = dwarf_number(fw_x86_register_number(operand->mem.base)),
      .displacement = operand->mem.disp.value,
  };
  return place->base != FW_NO_REGISTER;
}

static gboolean
is_on_stack(const ZydisDecodedOperand *operand)
{
  return (operand->mem.base == ZYDIS_REGISTER_RSP || operand->mem.base == ZYDIS_REGISTER_RBP) &&
         operand->mem.index == ZYDIS_REGISTER_NONE;
}

/* The index in the spills of the place that @operand is, or else their number. */
static guint
find_spill(const State *state, const Instruction *instruction, const ZydisDecodedOperand *operand)
{
  FwTrailPlace place;

  if (!find_place(instruction, operand, &place) || !is_on_stack(operand))
    return state->n_spills;
  for (guint i = 0; i < state->n_spills; i++)
    if (state->spills[i].base == place.base && state->spills[i].displacement == place.displacement)
      return i;
  return state->n_spills;
}

static gboolean
holds_result(const State *state, const Instruction *instruction, const ZydisDecodedOperand *operand)
{
  if (operand->size != WORD_BITS)
    return FALSE;
  return (register_bit(operand) & state->holders) != 0 ||
         find_spill(state, instruction, operand) < state->n_spills;
}

static void
forget_spill(State *state, guint index)
{
  state->n_spills--;
  state->spills[index] = state->spills[state->n_spills];
}

static void
forget_register(State *state, guint8 number)
{
  state->holders &= ~(1U << number);
  state->loaded &= ~(1U << number);
  for (guint i = state->n_spills; i > 0; i--)
    if (state->spills[i - 1].base == number)
      forget_spill(state, i - 1);
}

static void
forget_written(State *state, const Instruction *instruction)
{
  for (guint i = 0; i < instruction->head.operand_count; i++) {
    const ZydisDecodedOperand *operand = &instruction->operands[i];
    guint8 number = dwarf_number(fw_x86_written_register(operand));
    guint spill = find_spill(state, instruction, operand);

    if (number != FW_NO_REGISTER)
      forget_register(state, number);
    else if (fw_x86_is_written(operand) && spill < state->n_spills)
      forget_spill(state, spill);
  }
}

static void
note_store(State *state, const Instruction *move, FwTrailStep *step)
{
  const ZydisDecodedOperand *target = &move->operands[0];

  if (!find_place(move, target, &step->place))
    return;
  step->stores = TRUE;
  if (step->place.base != FW_NO_REGISTER && FW_HAS(state->loaded, step->place.base)) {
    step->base_was_loaded = TRUE;
    step->base_source = state->sources[step->place.base];
  }
  if (is_on_stack(target) && state->n_spills < MAX_SPILLS) {
    state->spills[state->n_spills] = step->place;
    state->n_spills++;
  }
}

static void
follow_move(State *state, const Instruction *move, FwTrailStep *step)
{
  guint32 target = register_bit(&move->operands[0]);
  gboolean moves_result = holds_result(state, move, &move->operands[1]);
  FwTrailPlace source;

  forget_written(state, move);
  if (moves_result) {
    state->holders |= target;
    note_store(state, move, step);
  }
  if (target && find_place(move, &move->operands[1], &source)) {
    state->loaded |= target;
    state->sources[__builtin_ctz(target)] = source;
  }
}

static gboolean
tests_result(const State *state, const Instruction *instruction)
{
  const ZydisDecodedOperand *left = &instruction->operands[0], *right = &instruction->operands[1];

  switch (instruction->head.mnemonic) {
  case ZYDIS_MNEMONIC_TEST:
    return holds_result(state, instruction, left) && holds_result(state, instruction, right);
  case ZYDIS_MNEMONIC_CMP:
    return holds_result(state, instruction, left) && right->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
           right->imm.value.u == 0;
  default:
    return FALSE;
  }
}

/* Moves @next to the target of @jump. FALSE unless that is known, and lies ahead. */
static gboolean
take_jump(const Instruction *jump, guint64 *next)
{
  const ZydisDecodedOperand *distance = &jump->operands[0];

  if (distance->type != ZYDIS_OPERAND_TYPE_IMMEDIATE || distance->imm.value.s < 0)
    return FALSE;
  *next += distance->imm.value.u;
  return TRUE;
}

/* Applies @instruction to @state and to its @step, and moves @next if it jumps. Returns whether the
 * trail goes on. */
static gboolean
follow(State *state, const Instruction *instruction, FwTrailStep *step, guint64 *next)
{
  ZydisMnemonic mnemonic = instruction->head.mnemonic;

  switch (instruction->head.meta.category) {
  case ZYDIS_CATEGORY_RET:
  case ZYDIS_CATEGORY_INTERRUPT:
    return FALSE;
  case ZYDIS_CATEGORY_UNCOND_BR:
    return take_jump(instruction, next);
  case ZYDIS_CATEGORY_COND_BR:
    if (state->has_tested_result && mnemonic == ZYDIS_MNEMONIC_JNZ)
      return take_jump(instruction, next);
    if (!state->has_tested_result || mnemonic != ZYDIS_MNEMONIC_JZ)
      state->is_conditional = TRUE;
    return TRUE;
  case ZYDIS_CATEGORY_CALL:
    state->holders &= PRESERVED_REGISTERS;
    state->loaded &= PRESERVED_REGISTERS;
    state->has_tested_result = FALSE;
    return !state->is_conditional;
  default:
    break;
  }
  if (mnemonic == ZYDIS_MNEMONIC_MOV) {
    follow_move(state, instruction, step);
  } else {
    state->has_tested_result = tests_result(state, instruction);
    forget_written(state, instruction);
  }
  return mnemonic != ZYDIS_MNEMONIC_UD2;
}

void
fw_x86_follow_result(const guint8 *code, gsize length, FwTrail *trail)
{
  State state = {.holders = 1U << RESULT_REGISTER};
  ZydisDecoder decoder;
  guint64 offset = 0;

  *trail = (FwTrail){0};
  fw_x86_init_decoder(&decoder);
  while (trail->n_steps < FW_MAX_TRAIL_STEPS && offset < MIN(length, G_MAXINT32)) {
    FwTrailStep *step = &trail->steps[trail->n_steps];
    Instruction instruction;

    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code + offset, length - offset,
                                             &instruction.head, instruction.operands)))
      return;
    *step = (FwTrailStep){.offset = offset, .holders = state.holders};
    trail->n_steps++;
    offset += instruction.head.length;
    instruction.end = offset;
    if (instruction.head.meta.category == ZYDIS_CATEGORY_RET)
      trail->is_returned = FW_HAS(state.holders, RESULT_REGISTER);
    if (!follow(&state, &instruction, step, &offset))
      return;
  }
}
