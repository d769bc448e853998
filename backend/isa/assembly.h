/* One instruction as a listing shows it, in terms that suit every architecture. Any thread. */
#pragma once

#include "base/base.h"

typedef enum {
  FW_REFERS_TO_NOTHING, /* or to an address that depends on a register */
  FW_REFERS_BY_JUMP,    /* with or without a condition */
  FW_REFERS_BY_CALL,
  FW_REFERS_TO_DATA,
} FwReference;

typedef struct {
  guint length; /* at least 1; bytes that are no instruction are stepped over */
  FwReference reference;
  guint64 target; /* the address that it refers to */
} FwAssembly;

/* Reads the untrusted instruction at the start of @code, which is at @address. @length is not 0.
 * Unless @text is NULL, which is much faster, it becomes the mnemonic, a space and the operands. */
typedef FwAssembly (*FwDisassembleFunc)(const guint8 *code, gsize length, guint64 address,
                                        GString *text);

/* The text of bytes that are no instruction, as objdump has it. */
#define FW_BAD_INSTRUCTION "(bad)"
