/* A thread's callers can be on another stack than the one that it runs on. The copy of a stack may
 * therefore go on with a copy of that one, and then ends with this. A recorded program can forge
 * it.
 *
 * BPF programs include this file, so it includes nothing. */
#pragma once

#define FW_SECOND_STACK_MARK 0x6b63617453646e32ULL

struct fw_second_stack {
  unsigned long long start, n_bytes;
  unsigned long long ip, sp; /* where a goroutine stopped, or else 0 */
  unsigned long long mark;
};
