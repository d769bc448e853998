/* Where the instructions of one x86-64 function start, and how control reaches them. The bytes are
 * untrusted. Private to this folder. One thread at a time. */
#pragma once

#include "base/int-map.h"
#include "isa/isa.h"

#define FW_X86_NO_OFFSET (-1)

struct FwFlow {
  const guint8 *code;
  guint32 length;
  guint8 *marks;              /* for each byte, and one for the end */
  FwIntMap jumps;             /* from a target's offset to 1 + the offset of the first jump to it */
  gboolean has_unknown_jumps; /* as through a table, so any instruction may be a target */
};

/* It borrows @code. */
FwFlow *fw_x86_flow_new(const guint8 *code, guint32 length);
void fw_x86_flow_free(FwFlow *flow);

/* Whether an instruction starts at @offset. */
gboolean fw_x86_flow_starts_at(const FwFlow *flow, guint32 offset);

/* The offset of the instruction that ends where the one at @offset starts, or FW_X86_NO_OFFSET. */
gint64 fw_x86_flow_before(const FwFlow *flow, guint32 offset);

/* The offset of the instruction that must have run just before the one at @offset.
 * FW_X86_NO_OFFSET if there are several candidates, or if it is in another function. */
gint64 fw_x86_flow_predecessor(const FwFlow *flow, guint32 offset);
