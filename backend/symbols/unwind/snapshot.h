/* A thread's registers and the top of its stack, as a sample copied them. They are untrusted. */
#pragma once

#include "isa/isa.h"

typedef struct {
  const FwIsa *isa;
  guint64 ip;
  guint64 regs[FW_MAX_REGISTERS]; /* by DWARF's numbers */
  guint64 stack_start;            /* the address of @stack */
  const guint8 *stack;
  gsize stack_bytes;

  /* The stack that the thread has left for that one, if it was copied too. */
  struct {
    guint64 start;
    const guint8 *bytes;
    gsize n_bytes;
    guint64 ip, sp; /* where a goroutine stopped, or 0 */
  } second;
} FwSnapshot;

/* Reads one word. FALSE if it is not wholly inside the copy of the stack. */
static inline gboolean
fw_snapshot_read(const FwSnapshot *snapshot, guint64 address, guint64 *value)
{
  guint64 offset = address - snapshot->stack_start;
  const guint8 *stack = snapshot->stack;
  gsize n_bytes = snapshot->stack_bytes;
  guint32 half;

  if (G_UNLIKELY(offset >= n_bytes)) {
    offset = address - snapshot->second.start;
    stack = snapshot->second.bytes;
    n_bytes = snapshot->second.n_bytes;
  }
  if (offset >= n_bytes || n_bytes - offset < snapshot->isa->word_bytes)
    return FALSE;
  /* With a constant size, each memcpy() becomes one load. */
  if (snapshot->isa->word_bytes == sizeof *value) {
    memcpy(value, stack + offset, sizeof *value);
  } else {
    memcpy(&half, stack + offset, sizeof half);
    *value = half;
  }
  return TRUE;
}
