/* The calls that the compiler inlined in one compilation unit, by address. Private to this folder.
 * One thread at a time. */
#pragma once

#include "base/base.h"

#include <elfutils/libdw.h>

typedef struct FwInlines FwInlines;

FwInlines *fw_inlines_new(Dwarf_Die *unit);
void fw_inlines_free(FwInlines *inlines);

/* A new array with the Dwarf_Die of each inlined call around @address, the outermost first. */
GArray *fw_inlines_find(FwInlines *inlines, guint64 address);

/* An FwScope for each range of each call that is inlined in the function with @address. A call
 * comes before those inside it. NULL if there is no such function. */
const GArray *fw_inlines_list(FwInlines *inlines, guint64 address);

/* The entry of the function whose own code has @address, or NULL. */
const Dwarf_Die *fw_inlines_find_function(const FwInlines *inlines, guint64 address);
