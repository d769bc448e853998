/* An unwind rule says, for one code address, how to get the caller's registers from those of the
 * running function. Registers have DWARF's numbers. A rule never changes once it is made, so any
 * thread may read it. */
#pragma once

#include "isa/frames.h"

#include <elfutils/libdw.h>

typedef struct {
  Dwarf_Op *ops; /* an expression that takes the place of @offset; usually NULL */
  guint n_ops;
  guint reg;
  gint64 offset;
} FwLocation;

typedef struct {
  /* The canonical frame address (CFA), which is the caller's stack pointer: `reg` plus `offset`. */
  FwLocation cfa;
  guint return_reg;
  gboolean is_outermost; /* the function has no caller */
  gboolean is_signal;    /* the next frame was interrupted, and made no call */
  guint n_saved;
  FwLocation saved[]; /* the caller's `reg` is in memory at the CFA plus `offset` */
} FwRule;

/* For code that has put @frame_bytes on the stack since it was called. NULL if calls on @isa do not
 * push their return address, so that this is not enough to find it. */
FwRule *fw_rule_new_for_frame_size(const FwIsa *isa, gint64 frame_bytes);

/* For a frame that was read from the instructions, on an architecture that pushes its return
 * addresses. */
FwRule *fw_rule_new_for_shape(const FwIsa *isa, const FwFrameShape *shape);

/* For the code that a signal handler returns to. @isa must have a `signal_frame`. */
FwRule *fw_rule_new_for_signal(const FwIsa *isa);

void fw_rule_free(FwRule *rule);
