/* Reads unwind rules from a binary's call frame information (CFI). Making a rule takes hundreds of
 * nanoseconds and following one takes a few, so callers keep the rules. One thread at a time. */
#pragma once

#include "symbols/sites/rule.h"

/* A binary's .eh_frame, with the index of functions in its .eh_frame_hdr. */
typedef struct FwCfi FwCfi;

FwCfi *fw_cfi_new(Elf *elf);
void fw_cfi_free(FwCfi *cfi);

/* NULL if .eh_frame does not cover @address. */
FwRule *fw_cfi_rule(FwCfi *cfi, guint64 address);

/* The same from any other table, such as .debug_frame. @table may be NULL. */
FwRule *fw_cfi_rule_from_table(Dwarf_CFI *table, guint64 address);

/* The start of the function around an address that has a rule, or 0 if there is no index. If
 * another function follows and @next is not NULL, @next becomes the start of that one. */
guint64 fw_cfi_function_start(const FwCfi *cfi, guint64 address, guint64 *next);

/* The same at @offset in generated code, from an @eh_frame that was made to lie right after its
 * @code_bytes. */
FwRule *fw_cfi_rule_after_code(const FwIsa *isa, GBytes *eh_frame, guint64 code_bytes,
                               guint64 offset);
