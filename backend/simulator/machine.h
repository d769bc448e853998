/* All that depends on the architecture: system calls, and the simulated program's registers. */
#pragma once

#include "simulator/core.h"

/* The ELF machine whose programs the simulator runs. */
extern const UShort fw_machine_elf_number;

/* A system call of the simulator's own. Returns -errno on failure. */
Word fw_syscall(UWord number, UWord first, UWord second, UWord third);

/* CLOCK_MONOTONIC, in nanoseconds. */
ULong fw_now(void);

/* The running thread's registers, with @ip and @sp in place of its own. */
void fw_machine_read_registers(FwMessageRegisters *registers, Addr ip, Addr sp);

/* At a function's entry, its argument number @index; just after its return, its result. */
UWord fw_machine_argument(UInt index);
UWord fw_machine_result(void);

/* At the entry of a function whose stack pointer is @sp. */
Addr fw_machine_return_address(Addr sp);

/* How much higher the stack pointer is after a return than at the function's entry. */
#define FW_RETURN_ADDRESS_BYTES 8
