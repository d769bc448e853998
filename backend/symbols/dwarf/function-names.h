/* What DWARF calls a function. Private to this folder. */
#pragma once

#include "symbols/sites/sites.h"

/* The symbol of @function, which is a subprogram or an inlined call. @own has the name and the
 * signature from the symbol table, or is NULL. */
FwSymbol *fw_function_symbol(FwSites *sites, Dwarf_Die *function, const FwSymbolName *own);
