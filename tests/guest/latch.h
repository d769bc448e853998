/* How a workload tells the test PMU what the hardware would have noted. It holds these in registers
 * while it spins, and the PMU reads them when its timer interrupts. */
#pragma once

/* In rbx: the other registers count for an interrupt in user space, or for one in the kernel. */
#define LATCH_IN_USER 0x4c41544348555352ULL
#define LATCH_IN_KERNEL 0x4c415443484b524eULL

/* r12 has the data address, r13 the precise ip, r14 the data source and r15 the three weights. */
