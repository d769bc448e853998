/* Where the instructions of one function start, and how control reaches them. The bytes are
 * untrusted. Private to this folder. One thread at a time. */
#pragma once

#include "base/int-map.h"
#include "isa/isa.h"

#define FW_NO_OFFSET (-1)

typedef enum {
  FW_CONTROL_NEXT,   /* it goes on to the next instruction */
  FW_CONTROL_NOP,    /* the same, and it may be padding */
  FW_CONTROL_BRANCH, /* it goes to its target or to the next instruction */
  FW_CONTROL_JUMP,
  FW_CONTROL_CALL, /* other code runs before the next instruction; the kernel's too */
  FW_CONTROL_RETURN,
} FwControlKind;

/* Where control goes from one instruction. */
typedef struct {
  guint8 length; /* 0 if the bytes are no instruction */
  FwControlKind kind;
  gboolean has_target;
  gint64 distance; /* from its start to its target */
} FwControl;

/* All that a flow needs to know of an architecture. */
typedef struct {
  FwControl (*read_control)(const guint8 *code, gsize length);
  guint longest_instruction; /* in bytes */
} FwControlReader;

struct FwFlow {
  const FwControlReader *reader;
  const guint8 *code;
  guint32 length;
  guint8 *marks;              /* for each byte, and one for the end */
  FwIntMap jumps;             /* from a target's offset to 1 + the offset of the first jump to it */
  gboolean has_unknown_jumps; /* as through a table, so any instruction may be a target */
};

/* It borrows @code. */
FwFlow *fw_flow_new(const FwControlReader *reader, const guint8 *code, guint32 length);
void fw_flow_free(FwFlow *flow);

/* Whether an instruction starts at @offset, which may be any number. */
gboolean fw_flow_starts_at(const FwFlow *flow, gint64 offset);

/* The offset of the instruction that ends where the one at @offset starts, or FW_NO_OFFSET. */
gint64 fw_flow_before(const FwFlow *flow, guint32 offset);

/* The offset of the instruction that must have run just before the one at @offset. FW_NO_OFFSET if
 * there are several candidates, or if it is in another function. */
gint64 fw_flow_predecessor(const FwFlow *flow, guint32 offset);
