/* The words in which the dynamic loader stores the addresses of functions. Addresses are the
 * binary's own. The file is untrusted. One thread at a time. */
#pragma once

#include "base/base.h"

#include <gelf.h>

/* An array of guint64. It has the slots for the function called @symbol, and those for the result
 * of the binary's own @resolver, unless that is 0. */
GArray *fw_slots_find(Elf *elf, const char *symbol, guint64 resolver);

/* Whether @address is in one of the stubs that a slot leads to until it is filled. */
gboolean fw_slots_is_stub(Elf *elf, guint64 address);
