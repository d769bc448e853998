/* The integer arithmetic of 64-bit Arm that compilers use for addresses, as steps of address
 * equations. Private to this folder. Any thread. */
#pragma once

#include "isa/aarch64/disassemble.h"
#include "isa/translator.h"

/* FW_NO_REGISTER reads as 0. */
FwValueNumber fw_arm_register_value(const FwTranslator *translator, guint8 reg);

/* The lowest @bytes of @value, extended to a word. With 0, all of it. */
FwValueNumber fw_arm_emit_extended(FwTranslator *translator, FwValueNumber value, guint bytes,
                                   gboolean is_signed);

/* The address @distance bytes from the start of the current instruction. */
FwValueNumber fw_arm_emit_code_address(FwTranslator *translator, gint64 distance);

/* What @instruction, which is no access, leaves in its first operand. It may be unknown. */
FwValueNumber fw_arm_emit_result(FwTranslator *translator, const FwArmInstruction *instruction);
