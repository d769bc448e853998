/* 64-bit Arm. perf, DWARF and pt_regs all number x0 to x30 and sp alike. */
#include "isa/isa.h"

enum { X29 = 29, X30, SP, PC, N_REGISTERS };

#define VIRTUAL_ADDRESS_BITS 48
#define BRK_0 0xd4200000

static const guint8 pt_regs_index[N_REGISTERS] = {
    0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12,  13,  14, 15, 16,
    17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, X29, X30, SP, PC,
};

const FwIsa fw_isa_aarch64 = {
    .word_bytes = 8,
    /* The bits above may hold a pointer authentication code. */
    .code_mask = (1ULL << VIRTUAL_ADDRESS_BITS) - 1,
    .traps_before_access = TRUE,

    .n_registers = SP + 1,
    .sp = SP,
    .fp = X29,
    .return_address = X30,

    .n_perf_registers = N_REGISTERS,
    .perf_sp = SP,
    .perf_ip = PC,
    .perf_number = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13,  14,  15,
                    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, X29, X30, SP},

    .sampled_registers = (1ULL << N_REGISTERS) - 1,
    .pt_regs_index = pt_regs_index,
    .breakpoint = BRK_0,
    .breakpoint_bytes = 4,
    .can_watch_only_reads = TRUE,

    .plt_header_bytes = 32,
};
