/* The lines of functions that the linker has discarded, where they overlap live code. Private to
 * this folder. */
#pragma once

#include "base/base.h"

#include <elfutils/libdw.h>

typedef struct FwDiscarded FwDiscarded;

/* @unit has the lines, and @root the entries. They differ for a split unit. */
FwDiscarded *fw_discarded_new(Dwarf_Die *unit, Dwarf_Die *root);
void fw_discarded_free(FwDiscarded *discarded);

gboolean fw_discarded_overlaps(const FwDiscarded *discarded, guint64 address);

/* The last of the first @n_rows of @rows that is a line of @function, or NULL. */
Dwarf_Line *fw_discarded_find_row(const FwDiscarded *discarded, Dwarf_Lines *rows, gsize n_rows,
                                  Dwarf_Die *function);
