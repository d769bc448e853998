/* The user registers that a sample carries for unwinding, in the kernel's numbering. */
#pragma once

#if defined(__x86_64__)
/* The general registers and the instruction pointer, without flags and segments. */
#define FW_SAMPLED_REGISTERS 0xff01ffULL
#elif defined(__aarch64__)
/* x0 to x30, sp and pc. */
#define FW_SAMPLED_REGISTERS 0x1ffffffffULL
#else
#error "Flamewatch records on x86-64 and aarch64"
#endif
