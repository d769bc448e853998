/* Where a compiler has put a function's code in the place of its calls. Private to the symbols
 * folder. One thread at a time. */
#pragma once

#include "base/base.h"

#include <elfutils/libdw.h>

/* @symbol is as a binary spells it, or the plain name if DWARF has no other. */
typedef gboolean (*FwFunctionTest)(const char *symbol, gconstpointer data);

/* The name of the calling function, for each inlined call of one that passes @is_wanted. The names
 * live as long as @dwarf. */
GPtrArray *fw_inlined_calls_find(Dwarf *dwarf, FwFunctionTest is_wanted, gconstpointer data);
