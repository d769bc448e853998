/* What a stripped Go program still says about its code, in the table that Go 1.18 and later keep
 * for their own runtime. The table is untrusted. Private to the symbols folder. */
#pragma once

#include "symbols/elf/symtab.h"

typedef struct FwGoTable FwGoTable;

/* NULL if @elf has none. It borrows @elf. Free it with g_free(). */
FwGoTable *fw_go_table_new(Elf *elf);

void fw_go_table_add_symbols(const FwGoTable *table, GArray *symtab);

/* How many bytes the function has put on the stack when it is at @address. FALSE if the table does
 * not say. */
gboolean fw_go_table_frame_size(const FwGoTable *table, guint64 address, gint64 *frame_bytes);
