/* Spells a DWARF type as C does. Private to this folder. */
#pragma once

#include "base/base.h"

#include <elfutils/libdw.h>

/* Such as "const struct node *" or "float[4][4]". It may be any bytes, and of any length. */
char *fw_type_spell(Dwarf_Die *type);
