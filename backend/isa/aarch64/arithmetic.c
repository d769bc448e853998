/* An instruction on 32-bit registers is worked out on all 64 bits, and its result is then cut. That
 * is right for sums, products and bitwise operations, whose low bits depend only on low bits.
 * Whatever moves bits down cuts or extends its operand first. */
#include "isa/aarch64/arithmetic.h"

#define WORD_BYTES 8
#define PAGE_BYTES 4096

typedef struct Operation Operation;

/* @operands starts with the destination. */
typedef FwValueNumber Emitter(FwTranslator *translator, const Operation *operation,
                              const FwArmOperand *operands);

struct Operation {
  const char *mnemonic;
  Emitter *emit;
  FwStepKind kind;
  gint64 factor;    /* of a sum's second term */
  FwArmShift shift; /* of a shift */
  guint8 bytes;     /* to which its sources are narrowed, or 0 */
  gboolean is_signed;
};

FwValueNumber
fw_arm_register_value(const FwTranslator *translator, guint8 reg)
{
  return reg == FW_NO_REGISTER ? FW_EQUATIONS_ZERO : translator->registers[reg];
}

FwValueNumber
fw_arm_emit_extended(FwTranslator *translator, FwValueNumber value, guint bytes, gboolean is_signed)
{
  if (bytes == 0 || bytes >= WORD_BYTES)
    return value;
  if (!is_signed)
    return fw_emit_low_bits(translator, value, 8 * bytes);
  return fw_emit(translator, (FwStep){.kind = FW_STEP_EXTEND, .a = value, .constant = bytes});
}

FwValueNumber
fw_arm_emit_code_address(FwTranslator *translator, gint64 distance)
{
  return fw_emit_plus(translator, translator->registers[FW_ARM_PC],
                      fw_translator_distance(translator) + distance);
}

static FwValueNumber
emit_binary(FwTranslator *translator, FwStepKind kind, FwValueNumber a, FwValueNumber b)
{
  return fw_emit(translator, (FwStep){.kind = kind, .a = a, .b = b});
}

static FwValueNumber
emit_sum(FwTranslator *translator, FwValueNumber a, FwValueNumber b, gint64 factor)
{
  return fw_emit(translator, (FwStep){.kind = FW_STEP_SUM, .a = a, .b = b, .factor = factor});
}

static FwValueNumber
emit_inverse(FwTranslator *translator, FwValueNumber value)
{
  return emit_binary(translator, FW_STEP_XOR, value, fw_emit_constant(translator, -1));
}

/* The lowest @bits of @value, which is 0 above them, with their sign extended: (value ^ s) - s. */
static FwValueNumber
emit_sign_of_bits(FwTranslator *translator, FwValueNumber value, guint bits)
{
  FwValueNumber sign = fw_emit_constant(translator, (gint64)(1ULL << (bits - 1) % 64));

  return emit_sum(translator, emit_binary(translator, FW_STEP_XOR, value, sign), sign, -1);
}

/* @value has @bytes, and @bits is fewer than that. */
static FwValueNumber
emit_shifted(FwTranslator *translator, FwValueNumber value, guint bytes, FwArmShift shift,
             guint bits)
{
  if (bits == 0)
    return value;
  if (shift == FW_ARM_LEFT)
    return emit_sum(translator, FW_EQUATIONS_ZERO, value, (gint64)(1ULL << bits));
  if (shift == FW_ARM_OTHER_SHIFT)
    return fw_emit_unknown(translator);
  value = fw_arm_emit_extended(translator, value, bytes, FALSE);
  value = fw_emit(translator, (FwStep){.kind = FW_STEP_SHIFT_RIGHT, .a = value, .constant = bits});
  if (shift == FW_ARM_RIGHT_SIGNED)
    return emit_sign_of_bits(translator, value, 8 * bytes - bits);
  return value;
}

static FwValueNumber
operand_value(FwTranslator *translator, const FwArmOperand *operand)
{
  FwValueNumber value;

  if (operand->kind == FW_ARM_CONSTANT)
    return fw_emit_constant(translator,
                            (gint64)((guint64)operand->constant << operand->shift_bits));
  if (operand->kind != FW_ARM_GENERAL)
    return fw_emit_unknown(translator);
  value = fw_arm_emit_extended(translator, fw_arm_register_value(translator, operand->reg),
                               operand->extended_bytes, operand->is_signed);
  return emit_shifted(translator, value, operand->bytes, operand->shift, operand->shift_bits);
}

/* A source, narrowed as the operation says. */
static FwValueNumber
source_value(FwTranslator *translator, const Operation *operation, const FwArmOperand *operand)
{
  return fw_arm_emit_extended(translator, operand_value(translator, operand), operation->bytes,
                              operation->is_signed);
}

static FwValueNumber
move(FwTranslator *translator, const Operation *operation, const FwArmOperand *operands)
{
  return source_value(translator, operation, &operands[1]);
}

static FwValueNumber
invert(FwTranslator *translator, const Operation *operation, const FwArmOperand *operands)
{
  return emit_inverse(translator, operand_value(translator, &operands[1]));
}

static FwValueNumber
negate(FwTranslator *translator, const Operation *operation, const FwArmOperand *operands)
{
  return emit_sum(translator, FW_EQUATIONS_ZERO, operand_value(translator, &operands[1]), -1);
}

/* movk replaces 16 bits, and keeps the others. */
static FwValueNumber
insert(FwTranslator *translator, const Operation *operation, const FwArmOperand *operands)
{
  FwValueNumber mask =
      fw_emit_constant(translator, (gint64) ~(0xffffULL << operands[1].shift_bits));
  FwValueNumber kept =
      emit_binary(translator, FW_STEP_AND, operand_value(translator, &operands[0]), mask);

  return emit_binary(translator, FW_STEP_OR, kept, operand_value(translator, &operands[1]));
}

static FwValueNumber
combine(FwTranslator *translator, const Operation *operation, const FwArmOperand *operands)
{
  FwStep step = {.kind = operation->kind, .factor = operation->factor};

  step.a = source_value(translator, operation, &operands[1]);
  step.b = source_value(translator, operation, &operands[2]);
  return fw_emit(translator, step);
}

static FwValueNumber
clear_bits(FwTranslator *translator, const Operation *operation, const FwArmOperand *operands)
{
  FwValueNumber mask = emit_inverse(translator, operand_value(translator, &operands[2]));

  return emit_binary(translator, FW_STEP_AND, operand_value(translator, &operands[1]), mask);
}

static FwValueNumber
multiply_and_add(FwTranslator *translator, const Operation *operation, const FwArmOperand *operands)
{
  FwValueNumber a = source_value(translator, operation, &operands[1]);
  FwValueNumber b = source_value(translator, operation, &operands[2]);
  FwValueNumber product = emit_binary(translator, FW_STEP_PRODUCT, a, b);

  return emit_sum(translator, operand_value(translator, &operands[3]), product, operation->factor);
}

static FwValueNumber
shift(FwTranslator *translator, const Operation *operation, const FwArmOperand *operands)
{
  if (operands[2].kind != FW_ARM_CONSTANT)
    return fw_emit_unknown(translator);
  return emit_shifted(translator, operand_value(translator, &operands[1]), operands[0].bytes,
                      operation->shift, operands[2].constant % 64);
}

/* ubfx and sbfx take a field out, and ubfiz and sbfiz put the low bits into one. */
static FwValueNumber
move_field(FwTranslator *translator, const Operation *operation, const FwArmOperand *operands)
{
  guint position = operands[2].constant % 64;
  guint width = operands[3].constant;
  FwValueNumber value = operand_value(translator, &operands[1]);

  if (operation->shift == FW_ARM_RIGHT)
    value = emit_shifted(translator, value, WORD_BYTES, FW_ARM_RIGHT, position);
  value = fw_emit_low_bits(translator, value, width);
  if (operation->is_signed)
    value = emit_sign_of_bits(translator, value, width);
  if (operation->shift == FW_ARM_LEFT)
    value = emit_shifted(translator, value, WORD_BYTES, FW_ARM_LEFT, position);
  return value;
}

static FwValueNumber
address_of_byte(FwTranslator *translator, const Operation *operation, const FwArmOperand *operands)
{
  return fw_arm_emit_code_address(translator, operands[1].constant);
}

static FwValueNumber
address_of_page(FwTranslator *translator, const Operation *operation, const FwArmOperand *operands)
{
  FwValueNumber inside = fw_arm_emit_code_address(translator, operands[1].constant);

  return emit_binary(translator, FW_STEP_AND, inside, fw_emit_constant(translator, -PAGE_BYTES));
}

/* clang-format off */
static const Operation operations[] = {
    {.mnemonic = "mov",    .emit = move},
    {.mnemonic = "movz",   .emit = move},
    {.mnemonic = "uxtb",   .emit = move, .bytes = 1},
    {.mnemonic = "uxth",   .emit = move, .bytes = 2},
    {.mnemonic = "sxtb",   .emit = move, .bytes = 1, .is_signed = TRUE},
    {.mnemonic = "sxth",   .emit = move, .bytes = 2, .is_signed = TRUE},
    {.mnemonic = "sxtw",   .emit = move, .bytes = 4, .is_signed = TRUE},
    {.mnemonic = "movn",   .emit = invert},
    {.mnemonic = "mvn",    .emit = invert},
    {.mnemonic = "movk",   .emit = insert},
    {.mnemonic = "neg",    .emit = negate},
    {.mnemonic = "add",    .emit = combine, .kind = FW_STEP_SUM, .factor = 1},
    {.mnemonic = "adds",   .emit = combine, .kind = FW_STEP_SUM, .factor = 1},
    {.mnemonic = "sub",    .emit = combine, .kind = FW_STEP_SUM, .factor = -1},
    {.mnemonic = "subs",   .emit = combine, .kind = FW_STEP_SUM, .factor = -1},
    {.mnemonic = "and",    .emit = combine, .kind = FW_STEP_AND},
    {.mnemonic = "ands",   .emit = combine, .kind = FW_STEP_AND},
    {.mnemonic = "orr",    .emit = combine, .kind = FW_STEP_OR},
    {.mnemonic = "eor",    .emit = combine, .kind = FW_STEP_XOR},
    {.mnemonic = "mul",    .emit = combine, .kind = FW_STEP_PRODUCT},
    {.mnemonic = "umull",  .emit = combine, .kind = FW_STEP_PRODUCT, .bytes = 4},
    {.mnemonic = "smull",  .emit = combine, .kind = FW_STEP_PRODUCT, .bytes = 4, .is_signed = TRUE},
    {.mnemonic = "bic",    .emit = clear_bits},
    {.mnemonic = "madd",   .emit = multiply_and_add, .factor = 1},
    {.mnemonic = "msub",   .emit = multiply_and_add, .factor = -1},
    {.mnemonic = "umaddl", .emit = multiply_and_add, .factor = 1, .bytes = 4},
    {.mnemonic = "smaddl", .emit = multiply_and_add, .factor = 1, .bytes = 4, .is_signed = TRUE},
    {.mnemonic = "lsl",    .emit = shift, .shift = FW_ARM_LEFT},
    {.mnemonic = "lsr",    .emit = shift, .shift = FW_ARM_RIGHT},
    {.mnemonic = "asr",    .emit = shift, .shift = FW_ARM_RIGHT_SIGNED},
    {.mnemonic = "ubfx",   .emit = move_field, .shift = FW_ARM_RIGHT},
    {.mnemonic = "sbfx",   .emit = move_field, .shift = FW_ARM_RIGHT, .is_signed = TRUE},
    {.mnemonic = "ubfiz",  .emit = move_field, .shift = FW_ARM_LEFT},
    {.mnemonic = "sbfiz",  .emit = move_field, .shift = FW_ARM_LEFT, .is_signed = TRUE},
    {.mnemonic = "adr",    .emit = address_of_byte},
    {.mnemonic = "adrp",   .emit = address_of_page},
};
/* clang-format on */

FwValueNumber
fw_arm_emit_result(FwTranslator *translator, const FwArmInstruction *instruction)
{
  for (guint i = 0; i < G_N_ELEMENTS(operations); i++) {
    const Operation *operation = &operations[i];

    if (strcmp(instruction->mnemonic, operation->mnemonic) == 0) {
      FwValueNumber result = operation->emit(translator, operation, instruction->operands);

      /* Writing 32 bits clears the rest of the register. */
      return fw_arm_emit_extended(translator, result, instruction->operands[0].bytes, FALSE);
    }
  }
  return fw_emit_unknown(translator);
}
