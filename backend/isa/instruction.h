/* What one instruction does to memory, in terms that suit every architecture. Any thread. */
#pragma once

#include "base/base.h"

/* On every architecture, perf's register numbers are below this. */
#define FW_MAX_PERF_REGISTERS 33
#define FW_NO_REGISTER 0xff

/* Registers have perf's numbers. */
typedef struct {
  guint8 length; /* of the instruction; 0 if none was found */
  guint8 size;   /* of the access; 0 if it touches no memory */
  gboolean reads, writes;
  gboolean is_simple; /* it makes exactly one access */
  gboolean repeats;   /* it can be interrupted halfway, and then runs again */

  /* If this is set, the address is base + index * scale + displacement. The instruction changes
   * neither register, so they can be read after it has run. */
  gboolean has_address;
  guint8 base, index, scale;
  gboolean from_ip; /* the displacement counts from the instruction's end */
  gint64 displacement;

  /* If this is set, the value that was stored or loaded is in the register @source from bit
   * @source_shift on. With FW_NO_REGISTER for a source, it is @immediate. */
  gboolean has_value;
  guint8 source, source_shift;
  guint64 immediate;
} FwInstruction;
