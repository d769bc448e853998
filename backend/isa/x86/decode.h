/* Decodes single x86-64 instructions with Zydis. The bytes are untrusted. Private to this folder.
 * Any thread. */
#pragma once

#include "isa/flow.h"

#include <Zydis/Zydis.h>

/* The instruction that @code starts with. */
FwInstruction fw_x86_decode(const guint8 *code, gsize length);
FwControl fw_x86_read_control(const guint8 *code, gsize length);
FwControl fw_x86_control_of(const ZydisDecodedInstruction *instruction);

void fw_x86_init_decoder(ZydisDecoder *decoder);

/* perf's number for the general register that @reg is a part of, or FW_NO_REGISTER. */
guint8 fw_x86_register_number(ZydisRegister reg);

/* perf's number for the general register that @operand writes, or FW_NO_REGISTER. */
guint8 fw_x86_written_register(const ZydisDecodedOperand *operand);

/* Whether @reg is ah, ch, dh or bh, which start at bit 8 of their register. */
static inline gboolean
fw_x86_is_high_byte(ZydisRegister reg)
{
  return reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;
}

static inline gboolean
fw_x86_is_written(const ZydisDecodedOperand *operand)
{
  return (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
}

/* The operand of `lea` has the form of memory, but is not accessed. */
static inline gboolean
fw_x86_is_access(const ZydisDecodedOperand *operand)
{
  return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->actions != 0;
}

static inline guint8
fw_x86_access_bytes(const ZydisDecodedOperand *operand)
{
  return CLAMP(operand->size / 8, 1, G_MAXUINT8);
}

static inline gboolean
fw_x86_repeats(const ZydisDecodedInstruction *instruction)
{
  return (instruction->attributes &
          (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) != 0;
}

/* Whether the address is a plain 64-bit sum. Thread-local addresses are not, and a sample does not
 * hold the base of their segment. */
static inline gboolean
fw_x86_has_flat_address(const ZydisDecodedInstruction *instruction,
                        const ZydisDecodedOperand *operand)
{
  return instruction->address_width == 64 && operand->mem.segment != ZYDIS_REGISTER_FS &&
         operand->mem.segment != ZYDIS_REGISTER_GS;
}
