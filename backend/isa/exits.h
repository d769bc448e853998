/* The ways by which control can leave a function. Its bytes are untrusted. Any thread. */
#pragma once

#include "isa/isa.h"

typedef enum {
  FW_EXIT_RETURN,  /* at the address of the instruction that returns */
  FW_EXIT_JUMP,    /* to an address outside the function */
  FW_EXIT_UNKNOWN, /* a jump through a register or through memory, which may also stay inside */
} FwExitKind;

typedef struct {
  FwExitKind kind;
  guint64 address;
} FwExit;

typedef struct {
  const FwIsa *isa; /* it must have a decoder */
  const guint8 *code;
  guint32 length;
  guint64 address; /* of its start */
  /* Whether a path is of no more interest once it has called @target. */
  gboolean (*ends_at_call)(guint64 target, gpointer data);
  gpointer data;
} FwExitSearch;

/* The FwExit that can be reached from the instruction at @entry. A return is listed only where
 * decoding the function from its start finds one too. */
GArray *fw_exits_find(const FwExitSearch *search, guint64 entry);
