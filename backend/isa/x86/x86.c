/* x86-64, and the 32-bit programs that run on it. */
#include "isa/flow.h"
#include "isa/isa.h"
#include "isa/x86/assembly.h"
#include "isa/x86/decode.h"
#include "isa/x86/moves.h"
#include "isa/x86/registers.h"
#include "isa/x86/stack.h"
#include "isa/x86/translate.h"

#define INT3 0xcc
#define CALL_RELATIVE 0xe8

/* The bits from @first to @last, both included. */
#define BITS(first, last) ((2ULL << (last)) - (1ULL << (first)))

static const guint8 pt_regs_index[FW_X86_N_REGISTERS] = {
    [FW_X86_R15] = 0,
    [FW_X86_R14] = 1,
    [FW_X86_R13] = 2,
    [FW_X86_R12] = 3,
    [FW_X86_BP] = 4,
    [FW_X86_BX] = 5,
    [FW_X86_R11] = 6,
    [FW_X86_R10] = 7,
    [FW_X86_R9] = 8,
    [FW_X86_R8] = 9,
    [FW_X86_AX] = 10,
    [FW_X86_CX] = 11,
    [FW_X86_DX] = 12,
    [FW_X86_SI] = 13,
    [FW_X86_DI] = 14,
    [FW_X86_IP] = 16,
    [FW_X86_CS] = 17,
    [FW_X86_FLAGS] = 18,
    [FW_X86_SP] = 19,
    [FW_X86_SS] = 20,
    [FW_X86_DS] = FW_NO_REGISTER,
    [FW_X86_ES] = FW_NO_REGISTER,
    [FW_X86_FS] = FW_NO_REGISTER,
    [FW_X86_GS] = FW_NO_REGISTER,
};

/* Each entry holds `jmp *DISTANCE(%rip)`, and the distance counts from that instruction's end. */
static guint64
find_plt_slot(const guint8 *entry, gsize length, guint64 address)
{
  static const guint8 opcode[] = {0xff, 0x25};
  gint32 distance;
  const guint8 *jump = memmem(entry, length - sizeof distance, opcode, sizeof opcode);

  if (!jump)
    return 0;
  memcpy(&distance, jump + sizeof opcode, sizeof distance);
  return address + (jump - entry) + sizeof opcode + sizeof distance + distance;
}

static FwFlow *
flow_new(const guint8 *code, guint32 length)
{
  static const FwControlReader reader = {
      .read_control = fw_x86_read_control,
      .longest_instruction = ZYDIS_MAX_INSTRUCTION_LENGTH,
  };

  return fw_flow_new(&reader, code, length);
}

static gboolean
find_call_target(const guint8 *code, guint64 end, guint64 *target)
{
  gint32 distance;

  if (end <= sizeof distance || code[end - sizeof distance - 1] != CALL_RELATIVE)
    return FALSE;
  memcpy(&distance, code + end - sizeof distance, sizeof distance);
  *target = end + distance;
  return TRUE;
}

static FwInstruction
decode_before(const FwFlow *flow, guint32 offset)
{
  gint64 start = fw_flow_before(flow, offset);

  if (start == FW_NO_OFFSET)
    return (FwInstruction){0};
  return fw_x86_decode(flow->code + start, offset - start);
}

static const FwInstructionDecoder decoder = {
    .decode = fw_x86_decode,
    .flow_new = flow_new,
    .flow_free = fw_flow_free,
    .decode_before = decode_before,
    .translate = fw_x86_translate,
    .move_reader = &fw_x86_move_reader,
};

/* mov $15, %rax; syscall */
static const guint8 signal_return[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};

/* These are the places in a ucontext_t. */
static const FwSignalFrame signal_frame = {
    .code = signal_return,
    .code_bytes = sizeof signal_return,
    .offsets = {144, 136, 152, 128, 112, 104, 120, 160, 40, 48, 56, 64, 72, 80, 88, 96, 168},
};

const FwIsa fw_isa_x86_64 = {
    .word_bytes = 8,
    .code_mask = G_MAXUINT64,
    .data_mask = G_MAXUINT64,

    .n_registers = 17,
    .sp = 7,
    .fp = 6,
    .return_address = 16,
    .callee_saved = BITS(3, 3) | BITS(6, 6) | BITS(12, 15),
    .calls_push_return_address = TRUE,

    .n_perf_registers = FW_X86_N_REGISTERS,
    .perf_sp = FW_X86_SP,
    .perf_ip = FW_X86_IP,
    .perf_number = {FW_X86_AX, FW_X86_DX, FW_X86_CX, FW_X86_BX, FW_X86_SI, FW_X86_DI, FW_X86_BP,
                    FW_X86_SP, FW_X86_R8, FW_X86_R9, FW_X86_R10, FW_X86_R11, FW_X86_R12, FW_X86_R13,
                    FW_X86_R14, FW_X86_R15, FW_X86_IP},

    /* The general registers and the instruction pointer, without flags and segments. */
    .sampled_registers = BITS(FW_X86_AX, FW_X86_IP) | BITS(FW_X86_R8, FW_X86_R15),
    .pt_regs_index = pt_regs_index,
    .breakpoint = INT3,
    .breakpoint_bytes = 1,

    .find_plt_slot = find_plt_slot,
    .find_call_target = find_call_target,
    .find_call = fw_x86_find_call,
    .read_stack_effect = fw_x86_64_read_stack_effect,
    .signal_frame = &signal_frame,
    .disassemble = fw_x86_64_disassemble,
    .decoder = &decoder,
};

static const FwSignalFrame signal_frame_32 = {
    .offsets = {48, 44, 40, 36, 32, 28, 24, 20, 60},
    .second_sp_offset = 72,
    .siginfo_shift = 156,
};

const FwIsa fw_isa_x86_32 = {
    .word_bytes = 4,
    .code_mask = G_MAXUINT32,
    .data_mask = G_MAXUINT32,

    .n_registers = 9,
    .sp = 4,
    .fp = 5,
    .return_address = 8,
    .callee_saved = BITS(3, 3) | BITS(5, 7),
    .calls_push_return_address = TRUE,

    .n_perf_registers = FW_X86_GS + 1,
    .perf_sp = FW_X86_SP,
    .perf_ip = FW_X86_IP,
    .perf_number = {FW_X86_AX, FW_X86_CX, FW_X86_DX, FW_X86_BX, FW_X86_SP, FW_X86_BP, FW_X86_SI,
                    FW_X86_DI, FW_X86_IP},

    .find_call_target = find_call_target,
    .find_call = fw_x86_find_call,
    .read_stack_effect = fw_x86_32_read_stack_effect,
    .signal_frame = &signal_frame_32,
    .disassemble = fw_x86_32_disassemble,
};
