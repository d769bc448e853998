/* The registers of 64-bit Arm, and the fields of its instruction words. Private to this folder. */
#pragma once

#include "isa/instruction.h"

/* perf's numbers. x0 to x28 have their own. */
enum { FW_ARM_FP = 29, FW_ARM_LR, FW_ARM_SP, FW_ARM_PC, FW_ARM_N_REGISTERS };

#define FW_ARM_INSTRUCTION_BYTES 4

static inline guint32
fw_arm_word(const guint8 *code)
{
  guint32 word;

  memcpy(&word, code, sizeof word);
  return GUINT32_FROM_LE(word);
}

/* The bits from @high down to @low, as Arm's manual names a field. */
static inline guint32
fw_arm_field(guint32 word, guint high, guint low)
{
  return (word >> low) & ((2U << (high - low)) - 1);
}

static inline gint64
fw_arm_signed_field(guint32 word, guint high, guint low)
{
  gint64 sign = 1LL << (high - low);

  return (fw_arm_field(word, high, low) ^ sign) - sign;
}

/* A set of general registers has a bit for each number. FW_NO_REGISTER is in no set. */
static inline guint32
fw_arm_register_bit(guint number)
{
  return number <= FW_ARM_SP ? 1U << number : 0;
}
