/* An index from code addresses to the DWARF entries that cover them, such as units or functions.
 * Private to this folder. */
#pragma once

#include "base/base.h"

#include <elfutils/libdw.h>

/* One range of an entry's code. */
typedef struct {
  guint64 start, end;
  Dwarf_Die entry;
} FwScope;

/* An array of FwScope. Add to it, and sort it before searching it. */
GArray *fw_scopes_new(void);

/* Adds a scope for each range of @entry. */
void fw_scopes_add(GArray *scopes, Dwarf_Die *entry);
void fw_scopes_sort(GArray *scopes);

/* The scope that holds @address, or NULL. The scopes should not overlap. */
FwScope *fw_scopes_find(const GArray *sorted, guint64 address);
