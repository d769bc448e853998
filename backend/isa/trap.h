/* A software breakpoint, on each architecture. */
#pragma once

#include <sys/user.h>

#if defined(__x86_64__)
#define FW_WITH_TRAP(code) (((code) & ~0xffL) | 0xcc)
#define FW_INSTRUCTION_POINTER(regs) (regs).rip
#elif defined(__aarch64__)
#define FW_WITH_TRAP(code) (((code) & ~0xffffffffL) | 0xd4200000)
#define FW_INSTRUCTION_POINTER(regs) (regs).pc
#endif
