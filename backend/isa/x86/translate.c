/* What x86-64 instructions mean for address equations. */
#include "isa/x86/translate.h"

#include "isa/translator.h"
#include "isa/x86/decode.h"
#include "isa/x86/registers.h"

#define WORD_BYTES 8

typedef struct {
  ZydisDecodedInstruction decoded;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  const ZydisDecodedOperand *memory; /* the first operand that it accesses in memory, or NULL */
} Instruction;

static const ZydisDecodedOperand *
find_memory(const Instruction *instruction)
{
  ZydisInstructionCategory category = instruction->decoded.meta.category;

  /* These have memory operands, but never wait for memory. */
  if (category == ZYDIS_CATEGORY_WIDENOP || category == ZYDIS_CATEGORY_NOP ||
      category == ZYDIS_CATEGORY_PREFETCH)
    return NULL;
  for (guint i = 0; i < instruction->decoded.operand_count; i++)
    if (fw_x86_is_access(&instruction->operands[i]))
      return &instruction->operands[i];
  return NULL;
}

static gboolean
decode(const guint8 *code, gsize length, FwPathInstruction *on_path)
{
  g_autofree Instruction *instruction = g_new(Instruction, 1);
  ZydisDecoder decoder;

  fw_x86_init_decoder(&decoder);
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, length, &instruction->decoded,
                                           instruction->operands)))
    return FALSE;
  instruction->memory = find_memory(instruction);
  on_path->has_access = instruction->memory != NULL;
  on_path->repeats = fw_x86_repeats(&instruction->decoded);
  on_path->decoded = g_steal_pointer(&instruction);
  return TRUE;
}

/* The index registers are not compared, because an unrolled loop may give each copy its own. */
static gboolean
is_same_access(gconstpointer decoded, gconstpointer other)
{
  const Instruction *a = decoded;
  const Instruction *b = other;

  return a->decoded.mnemonic == b->decoded.mnemonic && a->memory->actions == b->memory->actions &&
         a->memory->size == b->memory->size && a->memory->mem.base == b->memory->mem.base &&
         a->memory->mem.scale == b->memory->mem.scale &&
         a->memory->mem.disp.value == b->memory->mem.disp.value;
}

static const Instruction *
current(const FwTranslator *translator)
{
  return fw_translator_current(translator)->decoded;
}

/* It has all 64 bits, whatever part of the register @reg names. A sample has no vector registers,
 * so the addresses of a gather stay unknown. */
static FwValueNumber
register_value(FwTranslator *translator, ZydisRegister reg)
{
  guint8 number = fw_x86_register_number(reg);

  if (reg == ZYDIS_REGISTER_NONE)
    return FW_EQUATIONS_ZERO;
  if (number == FW_NO_REGISTER || fw_x86_is_high_byte(reg))
    return fw_emit_unknown(translator);
  return translator->registers[number];
}

/* Whether it is the store of a `push` or a `call`, which goes below the stack pointer. */
static gboolean
is_push(const ZydisDecodedOperand *operand)
{
  return operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
         operand->mem.base == ZYDIS_REGISTER_RSP && fw_x86_is_written(operand);
}

static FwValueNumber
address_value(FwTranslator *translator, const ZydisDecodedOperand *operand)
{
  const Instruction *instruction = current(translator);
  FwStep sum = {
      .kind = FW_STEP_SUM,
      .factor = operand->mem.scale,
      .constant = operand->mem.disp.value,
  };

  if (!fw_x86_has_flat_address(&instruction->decoded, operand))
    return fw_emit_unknown(translator);
  if (operand->mem.base == ZYDIS_REGISTER_RIP) {
    gint64 from_interrupt = fw_translator_distance(translator) + instruction->decoded.length;

    return fw_emit_plus(translator, translator->registers[FW_X86_IP],
                        from_interrupt + sum.constant);
  }
  sum.a = register_value(translator, operand->mem.base);
  sum.b = register_value(translator, operand->mem.index);
  if (is_push(operand))
    sum.constant -= operand->size / 8;
  return fw_emit(translator, sum);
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
is_in_snapshot(const FwTranslator *translator, const ZydisDecodedOperand *load)
{
  int first = MIN(translator->index, FW_PATH_INTERRUPTED);
  int end = MAX(translator->index, FW_PATH_INTERRUPTED);

  if (load->mem.base != ZYDIS_REGISTER_RBP && load->mem.base != ZYDIS_REGISTER_RSP)
    return FALSE;
  if (load->size > 64 || load->mem.index != ZYDIS_REGISTER_NONE)
    return FALSE;
  for (int i = first; i < end; i++) {
    const Instruction *between = translator->path->instructions[i].decoded;
    const ZydisDecodedOperand *memory = between->memory;

    if (memory && fw_x86_is_written(memory) && may_overwrite(memory, load))
      return FALSE;
  }
  return TRUE;
}

static FwValueNumber
operand_value(FwTranslator *translator, guint number)
{
  const ZydisDecodedOperand *operand = &current(translator)->operands[number];

  if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
    return register_value(translator, operand->reg.value);
  if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return fw_emit_constant(translator, operand->imm.value.s);
  if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && is_in_snapshot(translator, operand)) {
    FwValueNumber address = address_value(translator, operand);

    return fw_emit(translator,
                   (FwStep){.kind = FW_STEP_LOAD, .a = address, .constant = operand->size / 8});
  }
  return fw_emit_unknown(translator);
}

/* Emits @step with the instruction's last two visible operands for a and b. */
static FwValueNumber
translate_binary(FwTranslator *translator, FwStep step)
{
  guint n_operands = current(translator)->decoded.operand_count_visible;

  /* The multiplication with one operand has a result of 128 bits. */
  if (n_operands < 2)
    return fw_emit_unknown(translator);
  step.a = operand_value(translator, n_operands - 2);
  step.b = operand_value(translator, n_operands - 1);
  return fw_emit(translator, step);
}

static FwValueNumber
translate_shift(FwTranslator *translator)
{
  const Instruction *instruction = current(translator);
  const ZydisDecodedOperand *amount = &instruction->operands[1];
  guint bits = instruction->operands[0].size;
  guint count;
  FwValueNumber value;

  if (amount->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return fw_emit_unknown(translator);
  count = amount->imm.value.u % bits;
  value = operand_value(translator, 0);
  if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_SHL)
    return fw_emit(translator,
                   (FwStep){.kind = FW_STEP_SUM, .b = value, .factor = (gint64)(1ULL << count)});
  value = fw_emit_low_bits(translator, value, bits);
  return fw_emit(translator, (FwStep){.kind = FW_STEP_SHIFT_RIGHT, .a = value, .constant = count});
}

/* What the instruction computes for its first operand, before that is cut to the operand's size. */
static FwValueNumber
translate_result(FwTranslator *translator)
{
  const Instruction *instruction = current(translator);
  const ZydisDecodedOperand *source = &instruction->operands[1];

  switch (instruction->decoded.mnemonic) {
  case ZYDIS_MNEMONIC_MOV:
    return operand_value(translator, 1);
  case ZYDIS_MNEMONIC_MOVZX:
    return fw_emit_low_bits(translator, operand_value(translator, 1), source->size);
  case ZYDIS_MNEMONIC_MOVSX:
  case ZYDIS_MNEMONIC_MOVSXD:
  case ZYDIS_MNEMONIC_CDQE:
    return fw_emit(translator, (FwStep){.kind = FW_STEP_EXTEND,
                                        .a = operand_value(translator, 1),
                                        .constant = source->size / 8});
  case ZYDIS_MNEMONIC_LEA:
    return address_value(translator, source);
  case ZYDIS_MNEMONIC_INC:
    return fw_emit_plus(translator, operand_value(translator, 0), 1);
  case ZYDIS_MNEMONIC_DEC:
    return fw_emit_plus(translator, operand_value(translator, 0), -1);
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
    return fw_emit_unknown(translator);
  }
}

/* What the instruction leaves in @reg, which is its operand @number. */
static FwValueNumber
written_value(FwTranslator *translator, guint number, guint8 reg)
{
  const Instruction *instruction = current(translator);
  guint bits = instruction->operands[number].size;

  /* Here the stack pointer is an implicit operand. */
  if (reg == FW_X86_SP && number > 0 && instruction->decoded.operand_width == 64) {
    if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_PUSH)
      return fw_emit_plus(translator, translator->registers[reg], -WORD_BYTES);
    if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_POP)
      return fw_emit_plus(translator, translator->registers[reg], WORD_BYTES);
  }
  /* Writing 32 bits clears the rest of the register. Writing fewer keeps it, which is not
   * modelled. */
  if (number == 0 && bits >= 32)
    return fw_emit_low_bits(translator, translate_result(translator), bits);
  return fw_emit_unknown(translator);
}

static void
execute(FwTranslator *translator)
{
  const Instruction *instruction = current(translator);

  for (guint i = 0; i < instruction->decoded.operand_count; i++) {
    guint8 reg = fw_x86_written_register(&instruction->operands[i]);

    if (reg != FW_NO_REGISTER)
      translator->registers[reg] = written_value(translator, i, reg);
  }
}

static FwAccess
translate_access(FwTranslator *translator)
{
  const Instruction *instruction = current(translator);

  return (FwAccess){
      .address = address_value(translator, instruction->memory),
      .size = fw_x86_access_bytes(instruction->memory),
      .writes = fw_x86_is_written(instruction->memory),
      /* An exchange with memory is locked even without the prefix. */
      .is_locked = (instruction->decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
                   instruction->decoded.mnemonic == ZYDIS_MNEMONIC_XCHG,
  };
}

FwEquations *
fw_x86_translate(const FwFlow *flow, guint32 offset)
{
  static const FwSemantics semantics = {
      .n_registers = FW_X86_N_REGISTERS,
      .reader = {.decode = decode, .is_same_access = is_same_access},
      .translate_access = translate_access,
      .execute = execute,
  };

  return fw_translate(&semantics, flow, offset);
}
