/* Finds a variable's DWARF type, and follows a path of fields and elements through it. Private to
 * the symbols folder. One thread at a time. */
#pragma once

#include "symbols/dwarf/shape.h"

#include <elfutils/libdw.h>

/* Finds the type of the variable at @address. If no entry defines it, a declaration of
 * @exported_name will do; that may be NULL. */
gboolean fw_type_of_variable(Dwarf *dwarf, guint64 address, const char *exported_name,
                             Dwarf_Die *type);

/* Narrows @shape from a whole variable of this @type to the part at @path, such as
 * ".field[3]->next".
 * @name is the variable's, for messages. */
gboolean fw_type_follow(Dwarf_Die type, const char *name, const char *path, FwShape *shape,
                        GError **error);
