/* A binary's global and static variables by address, down to the field and the element. Private to
 * the symbols folder. One thread at a time. */
#pragma once

#include "model/data.h"
#include "symbols/dwarf/type-reader.h"

typedef struct FwVariables FwVariables;

/* It takes ownership of @symtab, which lists the variables. It borrows @reader, and @dwarf,
 * which may be NULL. */
FwVariables *fw_variables_new(GArray *symtab, Dwarf *dwarf, FwTypeReader *reader);
void fw_variables_free(FwVariables *variables);

/* Addresses are the binary's own. The text in @data lives as long as @variables. @offset is the
 * place of @address in the variable. */
gboolean fw_variables_find(FwVariables *variables, guint64 address, FwData *data, guint64 *offset);

typedef struct {
  const char *name;
  Dwarf_Die type; /* without typedefs */
  guint64 offset; /* of the address that was asked for */
} FwGlobal;

/* FALSE unless a variable whose type is known holds @address. */
gboolean fw_variables_find_global(FwVariables *variables, guint64 address, FwGlobal *global);
