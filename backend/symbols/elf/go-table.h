/* What a stripped Go program still says of its code, in the table that Go 1.18 and later keep for
 * themselves. Private to this folder. */
#pragma once

#include "symbols/elf/symtab.h"
#include "symbols/unwind/cfi.h"

typedef struct FwGoTable FwGoTable;

/* NULL if @elf has none. Free it with g_free(). */
FwGoTable *fw_go_table_new(Elf *elf);

void fw_go_table_add_symbols(const FwGoTable *table, GArray *symtab);

/* For x86-64; or NULL. Frame pointers would skip the caller of a function that keeps none. */
FwRule *fw_go_table_rule(const FwGoTable *table, guint64 address);
