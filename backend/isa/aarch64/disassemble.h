/* The mnemonic and the operands of one instruction of 64-bit Arm. This is the only module that sees
 * Capstone, whose numbers change between its versions. The bytes are untrusted. Private to this
 * folder. Any thread. */
#pragma once

#include "isa/aarch64/encoding.h"
#include "isa/assembly.h"

#define FW_ARM_MAX_OPERANDS 8

typedef enum {
  FW_ARM_OTHER,
  FW_ARM_GENERAL,
  FW_ARM_VECTOR, /* or floating-point; a sample has none of these */
  FW_ARM_CONSTANT,
  FW_ARM_MEMORY,
} FwArmOperandKind;

typedef enum { FW_ARM_LEFT, FW_ARM_RIGHT, FW_ARM_RIGHT_SIGNED, FW_ARM_OTHER_SHIFT } FwArmShift;

typedef struct {
  FwArmOperandKind kind;
  guint8 reg;      /* a general register, or the base; FW_NO_REGISTER for the zero register */
  guint8 bytes;    /* of a register; 0 for a vector with lanes */
  guint8 index;    /* of memory, or FW_NO_REGISTER */
  gint64 constant; /* or the displacement. An address counts from the instruction, or its page */

  /* The register, the constant or the index is first extended, and then shifted. */
  guint8 extended_bytes; /* 0 if it is not */
  gboolean is_signed;
  FwArmShift shift;
  guint8 shift_bits;
} FwArmOperand;

typedef struct {
  guint32 word;
  char mnemonic[16]; /* empty if Capstone does not know the instruction */
  guint n_operands;
  FwArmOperand operands[FW_ARM_MAX_OPERANDS]; /* as they are written; the rest are FW_ARM_OTHER */
  gboolean writes_back;                       /* it changes its base register */
} FwArmInstruction;

/* @code has at least FW_ARM_INSTRUCTION_BYTES. */
void fw_arm_disassemble(const guint8 *code, FwArmInstruction *instruction);

/* An FwDisassembleFunc. */
FwAssembly fw_arm_read_assembly(const guint8 *code, gsize length, guint64 address, GString *text);
