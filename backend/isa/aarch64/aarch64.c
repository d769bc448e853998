/* 64-bit Arm. perf, DWARF and pt_regs all number x0 to x30 and sp alike. */
#include "isa/aarch64/access.h"
#include "isa/aarch64/control.h"
#include "isa/aarch64/disassemble.h"
#include "isa/aarch64/moves.h"
#include "isa/aarch64/translate.h"
#include "isa/isa.h"

#define VIRTUAL_ADDRESS_BITS 48
/* The CPU ignores the top byte of a pointer, which may hold a tag. */
#define UNTAGGED_BITS 56
#define BRK_0 0xd4200000

static const guint8 pt_regs_index[FW_ARM_N_REGISTERS] = {
    0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12,        13,        14,        15,        16,
    17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, FW_ARM_FP, FW_ARM_LR, FW_ARM_SP, FW_ARM_PC,
};

static FwInstruction
decode(const guint8 *code, gsize length)
{
  FwArmInstruction instruction;

  if (length < FW_ARM_INSTRUCTION_BYTES)
    return (FwInstruction){0};
  fw_arm_disassemble(code, &instruction);
  return fw_arm_describe_access(&instruction).instruction;
}

static FwFlow *
flow_new(const guint8 *code, guint32 length)
{
  static const FwControlReader reader = {
      .read_control = fw_arm_read_control,
      .longest_instruction = FW_ARM_INSTRUCTION_BYTES,
  };

  return fw_flow_new(&reader, code, length);
}

static FwCallKind
find_call(const guint8 *code, gsize end)
{
  const gsize length = sizeof(guint32);

  if (end < length || end % length != 0)
    return FW_CALL_NONE;
  return fw_arm_read_control(code + end - length, length).kind == FW_CONTROL_CALL ? FW_CALL_SOME
                                                                                  : FW_CALL_NONE;
}

static const FwInstructionDecoder decoder = {
    .decode = decode,
    .flow_new = flow_new,
    .flow_free = fw_flow_free,
    .translate = fw_arm_translate,
    .move_reader = &fw_arm_move_reader,
};

const FwIsa fw_isa_aarch64 = {
    .word_bytes = 8,
    /* The bits above may hold a pointer authentication code. */
    .code_mask = (1ULL << VIRTUAL_ADDRESS_BITS) - 1,
    .data_mask = (1ULL << UNTAGGED_BITS) - 1,
    .traps_before_access = TRUE,

    .n_registers = FW_ARM_SP + 1,
    .sp = FW_ARM_SP,
    .fp = FW_ARM_FP,
    .return_address = FW_ARM_LR,

    .n_perf_registers = FW_ARM_N_REGISTERS,
    .perf_sp = FW_ARM_SP,
    .perf_ip = FW_ARM_PC,
    .perf_number = {0,  1,  2,  3,  4,  5,  6,  7,         8,         9,        10,
                    11, 12, 13, 14, 15, 16, 17, 18,        19,        20,       21,
                    22, 23, 24, 25, 26, 27, 28, FW_ARM_FP, FW_ARM_LR, FW_ARM_SP},

    .sampled_registers = (1ULL << FW_ARM_N_REGISTERS) - 1,
    .pt_regs_index = pt_regs_index,
    .breakpoint = BRK_0,
    .breakpoint_bytes = 4,
    .can_watch_only_reads = TRUE,

    .plt_header_bytes = 32,
    .find_call = find_call,
    .disassemble = fw_arm_read_assembly,
    .decoder = &decoder,
};
