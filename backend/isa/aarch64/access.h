/* Describes the loads and stores of 64-bit Arm. Private to this folder. Any thread. */
#pragma once

#include "isa/aarch64/disassemble.h"
#include "isa/aarch64/effects.h"

FwArmAccess fw_arm_describe_access(const FwArmInstruction *instruction);

/* Whether it may touch memory or write registers in a way that neither its @access nor its first
 * operand shows, as an instruction of SVE does. */
gboolean fw_arm_has_unknown_effects(const FwArmInstruction *instruction, const FwArmAccess *access);

/* The set of general registers that it may change. A call's effects are not among them. */
guint32 fw_arm_written_registers(const FwArmInstruction *instruction, const FwArmAccess *access);
