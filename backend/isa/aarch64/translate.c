/* What the instructions of 64-bit Arm mean for address equations. */
#include "isa/aarch64/translate.h"

#include "isa/aarch64/access.h"
#include "isa/aarch64/arithmetic.h"

typedef struct {
  FwArmInstruction disassembled;
  FwArmAccess access;
  guint32 written; /* a set of registers */
} Instruction;

static gboolean
decode(const guint8 *code, gsize length, FwPathInstruction *on_path)
{
  Instruction *instruction = g_new(Instruction, 1);

  fw_arm_disassemble(code, &instruction->disassembled);
  instruction->access = fw_arm_describe_access(&instruction->disassembled);
  instruction->written = fw_arm_written_registers(&instruction->disassembled, &instruction->access);
  /* What is not understood may be the access that stalled. If it were passed over, the sample
   * would be blamed on another. */
  on_path->has_access =
      instruction->access.instruction.size > 0 ||
      fw_arm_has_unknown_effects(&instruction->disassembled, &instruction->access);
  on_path->decoded = instruction;
  return TRUE;
}

/* The index registers are not compared, because an unrolled loop may give each copy its own. */
static gboolean
is_same_access(gconstpointer decoded, gconstpointer other)
{
  const FwInstruction *a = &((const Instruction *)decoded)->access.instruction;
  const FwInstruction *b = &((const Instruction *)other)->access.instruction;

  return a->size == b->size && a->reads == b->reads && a->writes == b->writes &&
         a->base == b->base && a->scale == b->scale && a->displacement == b->displacement;
}

static const Instruction *
instruction_at(const FwTranslator *translator, int index)
{
  return translator->path->instructions[index].decoded;
}

static FwValueNumber
address_value(FwTranslator *translator, const FwInstruction *access)
{
  FwStep sum = {.kind = FW_STEP_SUM, .factor = access->scale, .constant = access->displacement};

  if (access->from_ip)
    return fw_arm_emit_code_address(translator, access->length + access->displacement);
  sum.a = fw_arm_register_value(translator, access->base);
  sum.b = fw_arm_emit_extended(translator, fw_arm_register_value(translator, access->index),
                               access->index_bytes, access->index_is_signed);
  return fw_emit(translator, sum);
}

static gboolean
is_in_frame(const FwInstruction *access)
{
  return access->base == FW_ARM_SP || access->base == FW_ARM_FP;
}

/* A store through another register than sp and x29 is assumed not to reach a local variable. */
static gboolean
may_overwrite(const FwInstruction *store, const FwInstruction *load)
{
  if (!store->writes || !is_in_frame(store))
    return FALSE;
  if (store->base != load->base || store->index != FW_NO_REGISTER || !store->has_address)
    return TRUE;
  return store->displacement < load->displacement + load->size &&
         load->displacement < store->displacement + store->size;
}

/* Whether @load reads a local variable that has the same value at the interrupt, when the snapshot
 * of the stack is taken. */
static gboolean
is_in_snapshot(const FwTranslator *translator, const FwInstruction *load)
{
  int first = MIN(translator->index, FW_PATH_INTERRUPTED);
  int end = MAX(translator->index, FW_PATH_INTERRUPTED);

  if (!is_in_frame(load) || load->index != FW_NO_REGISTER)
    return FALSE;
  for (int i = first; i < end; i++) {
    const Instruction *between = instruction_at(translator, i);

    /* Once the base has moved, displacements cannot be compared. */
    if (between->written & fw_arm_register_bit(load->base))
      return FALSE;
    if (may_overwrite(&between->access.instruction, load))
      return FALSE;
  }
  return TRUE;
}

/* Sets the entries of @after for the registers that @access loads from the snapshot. */
static void
load_locals(FwTranslator *translator, const FwArmAccess *access, FwValueNumber *after)
{
  FwValueNumber address = address_value(translator, &access->instruction);
  guint bytes = access->instruction.size / access->n_loaded;

  for (guint i = 0; i < access->n_loaded; i++) {
    FwValueNumber place = fw_emit_plus(translator, address, (gint64)i * bytes);
    FwValueNumber value =
        fw_emit(translator, (FwStep){.kind = FW_STEP_LOAD, .a = place, .constant = bytes});

    if (access->extends_sign) {
      value = fw_arm_emit_extended(translator, value, bytes, TRUE);
      value = fw_arm_emit_extended(translator, value, access->loaded_bytes, FALSE);
    }
    if (access->loaded[i] != FW_NO_REGISTER)
      after[access->loaded[i]] = value;
  }
}

static void
execute_access(FwTranslator *translator, const FwArmAccess *access, FwValueNumber *after)
{
  guint8 base = access->instruction.base;

  if (access->n_loaded > 0 && is_in_snapshot(translator, &access->instruction))
    load_locals(translator, access, after);
  /* To load into the base as well leaves it undefined. */
  if (access->writes_back && base != FW_NO_REGISTER &&
      !(access->written & fw_arm_register_bit(base))) {
    FwStep step = {
        .kind = FW_STEP_SUM,
        .a = translator->registers[base],
        .b = fw_arm_register_value(translator, access->step_register),
        .factor = 1,
        .constant = access->step,
    };

    after[base] = fw_emit(translator, step);
  }
}

/* Each register that is written starts as unknown, and then gets a better value if there is one. */
static void
execute(FwTranslator *translator)
{
  const Instruction *instruction = instruction_at(translator, translator->index);
  const FwArmOperand *destination = &instruction->disassembled.operands[0];
  FwValueNumber after[G_N_ELEMENTS(translator->registers)];

  memcpy(after, translator->registers, sizeof after);
  for (guint reg = 0; reg <= FW_ARM_SP; reg++)
    if (instruction->written & fw_arm_register_bit(reg))
      after[reg] = fw_emit_unknown(translator);

  if (instruction->access.instruction.size > 0)
    execute_access(translator, &instruction->access, after);
  else if (destination->kind == FW_ARM_GENERAL && instruction->written != 0 &&
           instruction->written == fw_arm_register_bit(destination->reg))
    after[destination->reg] = fw_arm_emit_result(translator, &instruction->disassembled);
  memcpy(translator->registers, after, sizeof after);
}

static FwAccess
translate_access(FwTranslator *translator)
{
  const FwArmAccess *access = &instruction_at(translator, translator->index)->access;

  if (access->instruction.size == 0)
    return (FwAccess){.address = fw_emit_unknown(translator)};
  return (FwAccess){
      .address = address_value(translator, &access->instruction),
      .size = access->instruction.size,
      .writes = access->instruction.writes,
      .is_locked = access->is_atomic,
  };
}

FwEquations *
fw_arm_translate(const FwFlow *flow, guint32 offset)
{
  static const FwSemantics semantics = {
      .n_registers = FW_ARM_N_REGISTERS,
      .reader = {.decode = decode, .is_same_access = is_same_access},
      .translate_access = translate_access,
      .execute = execute,
  };

  return fw_translate(&semantics, flow, offset);
}
