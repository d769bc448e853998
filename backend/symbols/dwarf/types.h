/* The DWARF types of variables. Private to this folder. */
#pragma once

#include "symbols/objects.h"

#include <elfutils/libdw.h>

gboolean fw_type_of_variable(Dwarf *dwarf, const FwObject *object, Dwarf_Die *type);

/* @name is the variable's, for messages. */
gboolean fw_type_follow(Dwarf_Die type, const char *name, const char *path, FwShape *shape,
                        GError **error);
