/* What an instruction of 64-bit Arm does to memory, and to registers in doing so. Private to this
 * folder. */
#pragma once

#include "isa/aarch64/encoding.h"

typedef struct {
  FwInstruction instruction; /* its size is 0 if this is no access that is understood */
  gboolean is_atomic;
  guint32 written; /* the set of general registers that it loads, or gives a status */

  /* A plain load fills these registers from equal shares of the access. */
  guint n_loaded;
  guint8 loaded[2];
  guint8 loaded_bytes; /* the width of those registers */
  gboolean extends_sign;

  /* If this is set, it adds a register and a constant to its base. */
  gboolean writes_back;
  guint8 step_register;
  gint64 step;
} FwArmAccess;

/* An access of @size bytes at the address in @base, which does nothing yet. */
static inline FwArmAccess
fw_arm_access_at(guint8 base, guint8 size)
{
  FwInstruction instruction = {
      .length = FW_ARM_INSTRUCTION_BYTES,
      .size = size,
      .is_simple = TRUE,
      .has_address = TRUE,
      .base = base,
      .index = FW_NO_REGISTER,
      .source = FW_NO_REGISTER,
  };

  return (FwArmAccess){.instruction = instruction, .step_register = FW_NO_REGISTER};
}
