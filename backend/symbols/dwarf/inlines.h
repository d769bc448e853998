/* The calls that the compiler inlined, by address. Private to this folder. One thread at a time. */
#pragma once

#include "base/base.h"

#include <elfutils/libdw.h>

typedef struct {
  guint64 start, end;
  Dwarf_Die entry;
} FwScope;

/* An array of FwScope gets one for each range of an entry's code. */
void fw_scopes_add(GArray *scopes, Dwarf_Die *entry);
void fw_scopes_sort(GArray *scopes);
FwScope *fw_scopes_find(const GArray *sorted, guint64 address);

/* Of one compilation unit. */
typedef struct FwInlines FwInlines;

FwInlines *fw_inlines_new(Dwarf_Die *unit);
void fw_inlines_free(FwInlines *inlines);

/* Adds the entries of the inlined calls around @address to @found, as Dwarf_Die, the outermost
 * first. */
void fw_inlines_find(FwInlines *inlines, guint64 address, GArray *found);
