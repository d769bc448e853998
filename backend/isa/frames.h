/* Works out the stack frame of code that has no unwind rules, from its instructions. The bytes are
 * untrusted. Registers have DWARF's numbers. Any thread. */
#pragma once

#include "isa/flow.h"

/* What one instruction does to the stack. Its parts happen in this order. */
typedef struct FwStackEffect {
  FwControl control;
  gboolean halts; /* nothing runs after it */
  gboolean enters_kernel;

  gboolean sp_is_from_fp; /* the stack pointer becomes the frame pointer */
  gint64 sp_change;
  gboolean sp_is_lost; /* it changes by an amount that the code does not tell */

  guint8 stored, loaded; /* a register that goes to or comes from the stack, or FW_NO_REGISTER */
  gint64 slot;           /* where that is, from the stack pointer */
  gint64 popped_bytes;

  gboolean sets_fp; /* to the stack pointer plus @fp_offset */
  gint64 fp_offset;
  guint32 written; /* a bit for each register that it changes */
} FwStackEffect;

/* The canonical frame address (CFA) is the stack pointer from before the call. */
typedef struct {
  gboolean is_from_fp; /* and not from the stack pointer */
  gint64 cfa_offset;
  gint32 slots[FW_MAX_REGISTERS]; /* how far below the CFA each register is saved, or 0 */
} FwFrameShape;

/* The frame at each instruction of one function. */
typedef struct FwFrameMap FwFrameMap;

/* @code starts at the function's entry. @isa must have `read_stack_effect`. */
FwFrameMap *fw_frame_map_new(const FwIsa *isa, const guint8 *code, guint32 length);
void fw_frame_map_free(FwFrameMap *map);

/* The frame before the instruction that has the byte at @offset. FALSE unless that is sure. */
gboolean fw_frame_map_find(const FwFrameMap *map, guint32 offset, FwFrameShape *shape);

/* The same without knowing where the function starts, from what it does on its way to a return. An
 * instruction starts at @offset in @code, and with @is_after_call, a call ends there. */
gboolean fw_frame_find_ahead(const FwIsa *isa, const guint8 *code, gsize length, gsize offset,
                             gboolean is_after_call, FwFrameShape *shape);

/* The same for a call that ends with the byte at @offset, in a function that never returns. Its
 * entry is searched for. @code is aligned as it is in memory. */
gboolean fw_frame_find_behind(const FwIsa *isa, const guint8 *code, gsize offset,
                              FwFrameShape *shape);

/* Whether the instructions at @offset do nothing but make a system call that never returns. A
 * thread's first function does that after its one call. */
gboolean fw_code_ends_thread(const FwIsa *isa, const guint8 *code, gsize length, gsize offset);
