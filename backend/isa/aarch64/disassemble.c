#include "isa/aarch64/disassemble.h"

#include "isa/aarch64/control.h"

#include <capstone.h>

/* Capstone fills global tables on first use, and a handle serves one thread at a time. Each
 * instruction is decoded only once or a few times, so one handle under a lock is enough. */
static GMutex lock;
static csh handle;
static cs_insn *decoded;

static gboolean
ensure_handle(void)
{
  if (decoded)
    return TRUE;
  if (cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle) != CS_ERR_OK)
    return FALSE;
  cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
  decoded = cs_malloc(handle);
  return decoded != NULL;
}

/* A run of Capstone's registers. */
typedef struct {
  arm64_reg first, last;
  FwArmOperandKind kind;
  guint8 bytes;
  guint8 number; /* perf's, for the first of a run of general registers */
} Bank;

/* clang-format off */
#define GENERAL(from, to, width, first_number) \
  {.first = ARM64_REG_##from, .last = ARM64_REG_##to, .kind = FW_ARM_GENERAL, .bytes = (width), .number = (first_number)}
#define VECTOR(letter, width) \
  {.first = ARM64_REG_##letter##0, .last = ARM64_REG_##letter##31, .kind = FW_ARM_VECTOR, .bytes = (width)}

static const Bank banks[] = {
    GENERAL(X0, X28, 8, 0),
    GENERAL(X29, X29, 8, FW_ARM_FP),
    GENERAL(X30, X30, 8, FW_ARM_LR),
    GENERAL(SP, SP, 8, FW_ARM_SP),
    GENERAL(XZR, XZR, 8, FW_NO_REGISTER),
    GENERAL(W0, W30, 4, 0),
    GENERAL(WSP, WSP, 4, FW_ARM_SP),
    GENERAL(WZR, WZR, 4, FW_NO_REGISTER),
    VECTOR(B, 1), VECTOR(H, 2), VECTOR(S, 4), VECTOR(D, 8), VECTOR(Q, 16), VECTOR(V, 0),
};
/* clang-format on */

static FwArmOperand
read_register(arm64_reg reg)
{
  FwArmOperand operand = {.reg = FW_NO_REGISTER};

  for (guint i = 0; i < G_N_ELEMENTS(banks); i++) {
    const Bank *bank = &banks[i];

    if (reg < bank->first || reg > bank->last)
      continue;
    operand.kind = bank->kind;
    operand.bytes = bank->bytes;
    if (bank->kind == FW_ARM_GENERAL)
      operand.reg = bank->number + (reg - bank->first);
    break;
  }
  return operand;
}

static FwArmShift
read_shift(arm64_shifter shifter)
{
  switch (shifter) {
  case ARM64_SFT_INVALID:
  case ARM64_SFT_LSL:
    return FW_ARM_LEFT;
  case ARM64_SFT_LSR:
    return FW_ARM_RIGHT;
  case ARM64_SFT_ASR:
    return FW_ARM_RIGHT_SIGNED;
  default:
    return FW_ARM_OTHER_SHIFT;
  }
}

static FwArmOperand
read_operand(const cs_arm64_op *given)
{
  static const guint8 extended_bytes[ARM64_EXT_SXTX + 1] = {
      [ARM64_EXT_UXTB] = 1, [ARM64_EXT_UXTH] = 2, [ARM64_EXT_UXTW] = 4,
      [ARM64_EXT_SXTB] = 1, [ARM64_EXT_SXTH] = 2, [ARM64_EXT_SXTW] = 4,
  };
  FwArmOperand operand = {.reg = FW_NO_REGISTER};

  if (given->type == ARM64_OP_REG) {
    operand = read_register(given->reg);
  } else if (given->type == ARM64_OP_IMM) {
    operand.kind = FW_ARM_CONSTANT;
    operand.constant = given->imm;
  } else if (given->type == ARM64_OP_MEM) {
    operand.kind = FW_ARM_MEMORY;
    operand.reg = read_register(given->mem.base).reg;
    operand.index = read_register(given->mem.index).reg;
    operand.constant = given->mem.disp;
  }
  if (given->ext < G_N_ELEMENTS(extended_bytes))
    operand.extended_bytes = extended_bytes[given->ext];
  operand.is_signed = given->ext >= ARM64_EXT_SXTB;
  operand.shift = read_shift(given->shift.type);
  operand.shift_bits = given->shift.value % 64;
  return operand;
}

void
fw_arm_disassemble(const guint8 *code, FwArmInstruction *instruction)
{
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  size_t length = FW_ARM_INSTRUCTION_BYTES;
  uint64_t address = 0;
  const cs_arm64 *detail;

  *instruction = (FwArmInstruction){.word = fw_arm_word(code)};
  if (!ensure_handle() || !cs_disasm_iter(handle, &code, &length, &address, decoded))
    return;
  detail = &decoded->detail->arm64;
  g_strlcpy(instruction->mnemonic, decoded->mnemonic, sizeof instruction->mnemonic);
  instruction->writes_back = detail->writeback;
  instruction->n_operands = MIN(detail->op_count, FW_ARM_MAX_OPERANDS);
  for (guint i = 0; i < instruction->n_operands; i++)
    instruction->operands[i] = read_operand(&detail->operands[i]);
}

static void
write_text(const guint8 *code, uint64_t address, GString *text)
{
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  guint32 word = fw_arm_word(code);
  size_t length = FW_ARM_INSTRUCTION_BYTES;

  /* Capstone 4 lacks the newer extensions, so an unknown word may well be an instruction. */
  if (!ensure_handle() || !cs_disasm_iter(handle, &code, &length, &address, decoded))
    g_string_printf(text, ".inst 0x%08x", word);
  else if (decoded->op_str[0] == '\0')
    g_string_assign(text, decoded->mnemonic);
  else
    g_string_printf(text, "%s %s", decoded->mnemonic, decoded->op_str);
}

FwAssembly
fw_arm_read_assembly(const guint8 *code, gsize length, guint64 address, GString *text)
{
  FwControl control = fw_arm_read_control(code, length);
  FwAssembly result = {.length = FW_ARM_INSTRUCTION_BYTES};

  if (control.length == 0) {
    if (text)
      g_string_assign(text, FW_BAD_INSTRUCTION);
    return (FwAssembly){.length = length};
  }
  if (text)
    write_text(code, address, text);
  if (control.has_target) {
    result.reference = control.kind == FW_CONTROL_CALL ? FW_REFERS_BY_CALL : FW_REFERS_BY_JUMP;
    result.target = address + control.distance;
  }
  return result;
}
