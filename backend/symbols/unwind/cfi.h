/* A binary's call frame information, boiled down to one small rule for each address. Asking libdw
 * takes hundreds of nanoseconds and following a rule a few, so callers keep the rules. */
#pragma once

#include "base/base.h"

#include <elfutils/libdw.h>

typedef struct {
  Dwarf_Op *ops; /* NULL for the usual case, which needs only the offset */
  guint n_ops;
  guint reg;
  gint64 offset;
} FwLocation;

typedef struct {
  FwLocation cfa; /* the caller's stack pointer: `reg` plus `offset` */
  guint return_reg;
  gboolean is_outermost; /* it has no caller */
  gboolean is_signal;    /* its caller was interrupted, and did not call it */
  guint n_saved;
  FwLocation saved[]; /* the caller's `reg` is in memory at the CFA plus `offset` */
} FwRule;

/* For x86-64 code that has put so many bytes below its return address. */
FwRule *fw_rule_new_x86(gint64 stack_bytes);
void fw_rule_free(FwRule *rule);

typedef struct FwCfi FwCfi;

FwCfi *fw_cfi_new(Elf *elf);
void fw_cfi_free(FwCfi *cfi);

/* From .eh_frame; NULL if it does not cover @address. */
FwRule *fw_cfi_rule(FwCfi *cfi, guint64 address);

/* From any table, such as .debug_frame. */
FwRule *fw_rule_new(Dwarf_CFI *table, guint64 address);

/* The start of the function around an address that has a rule, or 0 if there is no index. If
 * another follows, @next becomes its start. */
guint64 fw_cfi_function_start(const FwCfi *cfi, guint64 address, guint64 *next);
