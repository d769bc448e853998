/* Where the instructions of one x86-64 function start, and how control reaches them. The bytes are
 * untrusted. Private to this folder. One thread at a time. */
#pragma once

#include "base/int-map.h"
#include "isa/isa.h"

struct FwFlow {
  const guint8 *code;
  guint32 length;
  guint8 *marks;
  FwIntMap jumps;     /* a target's offset to 1 + that of the first jump to it */
  gboolean has_table; /* it may also jump to places that are not marked */
};

/* It borrows @code. */
FwFlow *fw_flow_new(const guint8 *code, guint32 length);
void fw_flow_free(FwFlow *flow);

gboolean fw_flow_starts_at(const FwFlow *flow, guint32 offset);

/* The instruction that ends at @offset, or -1. */
gint64 fw_flow_above(const FwFlow *flow, guint32 offset);

/* The one that must have run just before that at @offset; -1 if it could be several, or a callee.
 */
gint64 fw_flow_predecessor(const FwFlow *flow, guint32 offset);
