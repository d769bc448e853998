#include "isa/arch.h"

#include <fnmatch.h>
#include <string.h>

static const FwArch x86_64 = {
    .word_bytes = 8,
    .n_registers = 17,
    .perf_number = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8},
    .perf_ip = 8,
    .sp = 7,
    .fp = 6,
    .code_mask = G_MAXUINT64,
};

static const FwArch x86_32 = {
    .word_bytes = 4,
    .n_registers = 9,
    .perf_number = {0, 2, 3, 1, 7, 6, 4, 5, 8},
    .perf_ip = 8,
    .sp = 4,
    .fp = 5,
    .code_mask = G_MAXUINT32,
};

static const FwArch aarch64 = {
    .word_bytes = 8,
    .n_registers = 32,
    .perf_number = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
    .perf_ip = 32,
    .sp = 31,
    .fp = 29,
    .code_mask = (1ULL << 48) - 1, /* the rest is a pointer authentication code */
};

const FwArch *
fw_arch_find(const char *machine, gboolean is_32_bit)
{
  if (strcmp(machine, "x86_64") == 0 || fnmatch("i?86", machine, 0) == 0)
    return is_32_bit ? &x86_32 : &x86_64;
  if (strcmp(machine, "aarch64") == 0 || strcmp(machine, "arm64") == 0)
    return is_32_bit ? NULL : &aarch64;
  return NULL;
}
