/* Walks a thread's stack from a snapshot of its registers and of the top of its stack. Everything
 * in the snapshot and the rules is untrusted. */
#pragma once

#include "isa/arch.h"
#include "symbols/sites/sites.h"

typedef struct {
  const FwArch *arch;
  guint64 ip;
  guint64 regs[FW_MAX_REGISTERS]; /* by DWARF's numbers */
  guint64 stack_start;            /* the address of @stack */
  const guint8 *stack;
  gsize stack_bytes;
} FwSnapshot;

/* The site of an address, or NULL if no code is mapped there. */
typedef FwSite *(*FwSiteFunc)(guint64 address, gpointer data);

/* Writes up to @max_frames frames, the leaf first, and returns how many. @is_complete says whether
 * the last one is where the thread started. The walk uses up @snapshot's registers. */
guint fw_unwind(FwSnapshot *snapshot, FwSiteFunc find, gpointer data, FwSite **frames,
                guint max_frames, gboolean *is_complete);

static inline gboolean
fw_snapshot_read(const FwSnapshot *snapshot, guint64 address, guint64 *value)
{
  guint64 at = address - snapshot->stack_start;
  guint32 half;

  if (at >= snapshot->stack_bytes || snapshot->stack_bytes - at < snapshot->arch->word_bytes)
    return FALSE;
  if (snapshot->arch->word_bytes == 8) {
    memcpy(value, snapshot->stack + at, 8);
  } else {
    memcpy(&half, snapshot->stack + at, 4);
    *value = half;
  }
  return TRUE;
}
