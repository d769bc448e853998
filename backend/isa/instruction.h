/* What an x86-64 instruction does to memory. The bytes are untrusted. Any thread. */
#pragma once

#include "base/base.h"

/* On every architecture, perf's register numbers are below this. */
#define FW_MAX_PERF_REGISTERS 33
#define FW_NO_REGISTER 0xff

/* Registers are numbered as perf samples them. */
typedef struct {
  guint8 length; /* of the instruction; 0 if none was found */
  guint8 size;   /* of the access; 0 if it touches no memory */
  gboolean reads, writes;
  gboolean is_simple;   /* it makes exactly one access */
  gboolean repeats;     /* a string instruction with a repeat prefix */
  gboolean has_address; /* the next four give it, from the registers after the instruction */
  guint8 base, index, scale;
  gboolean from_ip; /* the displacement counts from the instruction's end */
  gint64 displacement;
  gboolean has_value; /* the next three give what was stored or loaded */
  guint8 source, source_shift;
  guint64 immediate;
} FwInstruction;

/* The instruction that @code starts with. */
FwInstruction fw_instruction_decode(const guint8 *code, gsize length);

/* Of the general register that a ZydisRegister is a part of, or FW_NO_REGISTER. */
guint8 fw_register_number(guint reg);
