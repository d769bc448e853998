/* Source lines and inlined functions by address, from DWARF. Private to the symbols folder. One
 * thread at a time. */
#pragma once

#include "model/code-map.h"
#include "symbols/sites/sites.h"

#include <elfutils/libdw.h>

typedef struct FwLines FwLines;

/* NULL if @elf has no DWARF. */
FwLines *fw_lines_new(Elf *elf);
void fw_lines_free(FwLines *lines);

/* Gives a new site its source line and its inlined frames. */
void fw_lines_describe(FwLines *lines, FwSites *sites, FwSite *site);

/* Gives @map the lines and the inlined calls of the function with @length bytes at @start. */
void fw_lines_map(FwLines *lines, FwSites *sites, guint64 start, guint32 length, FwCodeMap *map);

/* Finds the entry of the function that has @address. That is never an inlined call. */
gboolean fw_lines_find_function(FwLines *lines, guint64 address, Dwarf_Die *function);

/* It is borrowed from @lines. */
Dwarf *fw_lines_dwarf(FwLines *lines);

/* The symbol of the function at @address, which the symbol table calls @name. NULL if DWARF does
 * not have that function. */
FwSymbol *fw_lines_symbol(FwLines *lines, FwSites *sites, guint64 address,
                          const FwSymbolName *name);

/* Whether a unit was needed whose entries are in a file that could not be read. */
gboolean fw_lines_lack_split_unit(const FwLines *lines);
