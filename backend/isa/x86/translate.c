/* A sample has the registers at one point of a path of instructions, and the address that is wanted
 * was formed at another point. This file writes down how the two are related.
 *
 * It executes the path symbolically. Each register starts with a value of its own. An instruction
 * that writes a register gives it a new value, and adds the steps that define that value from older
 * ones. Only the integer arithmetic that compilers use for addresses is modelled, along with loads
 * of local variables that the stack snapshot holds. Any other result is a value with no step. So an
 * instruction that is not understood can leave an address unknown, but cannot make it wrong.
 *
 * The path is short, and is translated once for each sampled instruction. */
#include "isa/x86/translate.h"

#include "isa/x86/path.h"
#include "isa/x86/registers.h"

/* More values than the translation of any one instruction makes. */
#define MAX_VALUES_PER_INSTRUCTION 32
#define WORD_BYTES 8

/* The number of a value in the equations. */
typedef guint16 Value;

typedef struct {
  const FwPath *path;
  guint32 offset; /* of the interrupted instruction */
  int index;      /* in the path, of the instruction that is being translated */
  /* What each register holds before that instruction. No instruction changes the entry for the
   * instruction pointer, so it stands for the address of the interrupted instruction throughout. */
  Value registers[FW_X86_N_REGISTERS];
  FwEquations *equations;
} Translator;

static const FwPathInstruction *
current(const Translator *translator)
{
  return &translator->path->instructions[translator->index];
}

/* A value that no step defines. */
static Value
new_value(Translator *translator)
{
  return translator->equations->n_values++;
}

/* Operands that @step leaves out are FW_EQUATIONS_ZERO. */
static Value
emit(Translator *translator, FwStep step)
{
  FwEquations *equations = translator->equations;

  step.result = new_value(translator);
  equations->steps[equations->n_steps++] = step;
  return step.result;
}

static Value
emit_plus(Translator *translator, Value value, gint64 constant)
{
  return emit(translator, (FwStep){.kind = FW_STEP_SUM, .a = value, .constant = constant});
}

static Value
emit_constant(Translator *translator, gint64 constant)
{
  return emit_plus(translator, FW_EQUATIONS_ZERO, constant);
}

static Value
emit_low_bits(Translator *translator, Value value, guint bits)
{
  Value mask;

  if (bits >= 64)
    return value;
  mask = emit_constant(translator, (gint64)((1ULL << bits) - 1));
  return emit(translator, (FwStep){.kind = FW_STEP_AND, .a = value, .b = mask});
}

/* It has all 64 bits, whatever part of the register @reg names. A sample has no vector registers,
 * so the addresses of a gather stay unknown. */
static Value
register_value(Translator *translator, ZydisRegister reg)
{
  guint8 number = fw_x86_register_number(reg);

  if (reg == ZYDIS_REGISTER_NONE)
    return FW_EQUATIONS_ZERO;
  if (number == FW_NO_REGISTER || fw_x86_is_high_byte(reg))
    return new_value(translator);
  return translator->registers[number];
}

/* Whether it is the store of a `push` or a `call`, which goes below the stack pointer. */
static gboolean
is_push(const ZydisDecodedOperand *operand)
{
  return operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
         operand->mem.base == ZYDIS_REGISTER_RSP && fw_x86_is_written(operand);
}

static Value
address_value(Translator *translator, const ZydisDecodedOperand *operand)
{
  const FwPathInstruction *instruction = current(translator);
  FwStep sum = {
      .kind = FW_STEP_SUM,
      .factor = operand->mem.scale,
      .constant = operand->mem.disp.value,
  };

  if (!fw_x86_has_flat_address(&instruction->decoded, operand))
    return new_value(translator);
  if (operand->mem.base == ZYDIS_REGISTER_RIP) {
    gint64 from_interrupt = (gint64)instruction->end - translator->offset;

    return emit_plus(translator, translator->registers[FW_X86_IP], from_interrupt + sum.constant);
  }
  sum.a = register_value(translator, operand->mem.base);
  sum.b = register_value(translator, operand->mem.index);
  if (is_push(operand))
    sum.constant -= operand->size / 8;
  return emit(translator, sum);
}

/* A store through another register is assumed not to reach a local variable. */
static gboolean
may_overwrite(const ZydisDecodedOperand *store, const ZydisDecodedOperand *load)
{
  gint64 store_start = store->mem.disp.value;
  gint64 load_start = load->mem.disp.value;

  if (store->mem.base != load->mem.base)
    return FALSE;
  if (store->mem.index != ZYDIS_REGISTER_NONE ||
      store->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
    return TRUE;
  return store_start < load_start + load->size / 8 && load_start < store_start + store->size / 8;
}

/* Whether @load reads a local variable that has the same value at the interrupt, when the snapshot
 * of the stack is taken. */
static gboolean
is_in_snapshot(const Translator *translator, const ZydisDecodedOperand *load)
{
  int first = MIN(translator->index, FW_PATH_INTERRUPTED);
  int end = MAX(translator->index, FW_PATH_INTERRUPTED);

  if (load->mem.base != ZYDIS_REGISTER_RBP && load->mem.base != ZYDIS_REGISTER_RSP)
    return FALSE;
  if (load->size > 64 || load->mem.index != ZYDIS_REGISTER_NONE)
    return FALSE;
  for (int i = first; i < end; i++) {
    const ZydisDecodedOperand *memory = translator->path->instructions[i].memory;

    if (memory && fw_x86_is_written(memory) && may_overwrite(memory, load))
      return FALSE;
  }
  return TRUE;
}

static Value
operand_value(Translator *translator, guint number)
{
  const ZydisDecodedOperand *operand = &current(translator)->operands[number];

  if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
    return register_value(translator, operand->reg.value);
  if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return emit_constant(translator, operand->imm.value.s);
  if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && is_in_snapshot(translator, operand)) {
    Value address = address_value(translator, operand);

    return emit(translator,
                (FwStep){.kind = FW_STEP_LOAD, .a = address, .constant = operand->size / 8});
  }
  return new_value(translator);
}

/* Emits @step with the instruction's last two visible operands for a and b. */
static Value
translate_binary(Translator *translator, FwStep step)
{
  guint n_operands = current(translator)->decoded.operand_count_visible;

  /* The multiplication with one operand has a result of 128 bits. */
  if (n_operands < 2)
    return new_value(translator);
  step.a = operand_value(translator, n_operands - 2);
  step.b = operand_value(translator, n_operands - 1);
  return emit(translator, step);
}

static Value
translate_shift(Translator *translator)
{
  const FwPathInstruction *instruction = current(translator);
  const ZydisDecodedOperand *amount = &instruction->operands[1];
  guint bits = instruction->operands[0].size;
  guint count;
  Value value;

  if (amount->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return new_value(translator);
  count = amount->imm.value.u % bits;
  value = operand_value(translator, 0);
  if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_SHL)
    return emit(translator,
                (FwStep){.kind = FW_STEP_SUM, .b = value, .factor = (gint64)(1ULL << count)});
  value = emit_low_bits(translator, value, bits);
  return emit(translator, (FwStep){.kind = FW_STEP_SHIFT_RIGHT, .a = value, .constant = count});
}

/* What the instruction computes for its first operand, before that is cut to the operand's size. */
static Value
translate_result(Translator *translator)
{
  const FwPathInstruction *instruction = current(translator);
  const ZydisDecodedOperand *source = &instruction->operands[1];

  switch (instruction->decoded.mnemonic) {
  case ZYDIS_MNEMONIC_MOV:
    return operand_value(translator, 1);
  case ZYDIS_MNEMONIC_MOVZX:
    return emit_low_bits(translator, operand_value(translator, 1), source->size);
  case ZYDIS_MNEMONIC_MOVSX:
  case ZYDIS_MNEMONIC_MOVSXD:
  case ZYDIS_MNEMONIC_CDQE:
    return emit(translator, (FwStep){.kind = FW_STEP_EXTEND,
                                     .a = operand_value(translator, 1),
                                     .constant = source->size / 8});
  case ZYDIS_MNEMONIC_LEA:
    return address_value(translator, source);
  case ZYDIS_MNEMONIC_INC:
    return emit_plus(translator, operand_value(translator, 0), 1);
  case ZYDIS_MNEMONIC_DEC:
    return emit_plus(translator, operand_value(translator, 0), -1);
  case ZYDIS_MNEMONIC_ADD:
    return translate_binary(translator, (FwStep){.kind = FW_STEP_SUM, .factor = 1});
  case ZYDIS_MNEMONIC_SUB:
    return translate_binary(translator, (FwStep){.kind = FW_STEP_SUM, .factor = -1});
  case ZYDIS_MNEMONIC_IMUL:
    return translate_binary(translator, (FwStep){.kind = FW_STEP_PRODUCT});
  case ZYDIS_MNEMONIC_AND:
    return translate_binary(translator, (FwStep){.kind = FW_STEP_AND});
  case ZYDIS_MNEMONIC_OR:
    return translate_binary(translator, (FwStep){.kind = FW_STEP_OR});
  case ZYDIS_MNEMONIC_XOR:
    return translate_binary(translator, (FwStep){.kind = FW_STEP_XOR});
  case ZYDIS_MNEMONIC_SHL:
  case ZYDIS_MNEMONIC_SHR:
    return translate_shift(translator);
  default:
    return new_value(translator);
  }
}

/* What the instruction leaves in @reg, which is its operand @number. */
static Value
written_value(Translator *translator, guint number, guint8 reg)
{
  const FwPathInstruction *instruction = current(translator);
  guint bits = instruction->operands[number].size;

  /* Here the stack pointer is an implicit operand. */
  if (reg == FW_X86_SP && number > 0 && instruction->decoded.operand_width == 64) {
    if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_PUSH)
      return emit_plus(translator, translator->registers[reg], -WORD_BYTES);
    if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_POP)
      return emit_plus(translator, translator->registers[reg], WORD_BYTES);
  }
  /* Writing 32 bits clears the rest of the register. Writing fewer keeps it, which is not
   * modelled. */
  if (number == 0 && bits >= 32)
    return emit_low_bits(translator, translate_result(translator), bits);
  return new_value(translator);
}

static void
execute(Translator *translator)
{
  const FwPathInstruction *instruction = current(translator);

  for (guint i = 0; i < instruction->decoded.operand_count; i++) {
    guint8 reg = fw_x86_written_register(&instruction->operands[i]);

    if (reg != FW_NO_REGISTER)
      translator->registers[reg] = written_value(translator, i, reg);
  }
}

static FwAccess
translate_access(Translator *translator)
{
  const FwPathInstruction *instruction = current(translator);

  return (FwAccess){
      .address = address_value(translator, instruction->memory),
      .size = fw_x86_access_bytes(instruction->memory),
      .writes = fw_x86_is_written(instruction->memory),
      /* An exchange with memory is locked even without the prefix. */
      .is_locked = (instruction->decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
                   instruction->decoded.mnemonic == ZYDIS_MNEMONIC_XCHG,
  };
}

static gint32
distance_from_interrupt(const Translator *translator)
{
  const FwPathInstruction *instruction = current(translator);

  return (gint32)((gint64)instruction->end - instruction->decoded.length - translator->offset);
}

static void
mark_interrupt(Translator *translator)
{
  memcpy(translator->equations->at_interrupt, translator->registers, sizeof translator->registers);
}

/* Goes along the path until it has met the interrupt, the access at @nearest and its next turn. */
static void
translate_path(Translator *translator, int nearest)
{
  FwEquations *equations = translator->equations;
  int again = fw_x86_path_next_turn(translator->path, nearest);
  int last = MAX(MAX(nearest, again), FW_PATH_INTERRUPTED);

  for (int i = translator->path->first; i <= last; i++) {
    if (equations->n_values > FW_EQUATIONS_MAX_VALUES - MAX_VALUES_PER_INSTRUCTION) {
      equations->nearest.size = 0;
      equations->again.size = 0;
      return;
    }
    translator->index = i;
    if (i == FW_PATH_INTERRUPTED)
      mark_interrupt(translator);
    if (i == nearest) {
      equations->nearest = translate_access(translator);
      equations->nearest_distance = distance_from_interrupt(translator);
    }
    if (i == again)
      equations->again = translate_access(translator);
    if (i < last)
      execute(translator);
  }
}

FwEquations *
fw_x86_translate(const FwFlow *flow, guint32 offset)
{
  g_autofree FwPath *path = fw_x86_path_new(flow, offset);
  int nearest = fw_x86_path_nearest_access(path);
  FwEquations *equations = g_malloc0(sizeof *equations + FW_EQUATIONS_MAX_VALUES * sizeof(FwStep));
  Translator translator = {.path = path, .offset = offset, .equations = equations};

  equations->n_registers = FW_X86_N_REGISTERS;
  equations->n_values = FW_EQUATIONS_ZERO + 1;
  for (guint reg = 0; reg < FW_X86_N_REGISTERS; reg++)
    translator.registers[reg] = new_value(&translator);
  /* This keeps the equations valid if the translation never gets as far as the interrupt. */
  mark_interrupt(&translator);
  if (nearest != FW_PATH_NONE)
    translate_path(&translator, nearest);
  return g_realloc(equations, sizeof *equations + equations->n_steps * sizeof(FwStep));
}
