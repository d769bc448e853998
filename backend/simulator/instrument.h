/* Adds the cache model to each block of code that Valgrind translates. */
#pragma once

#include "simulator/core.h"

IRSB *fw_instrument(IRSB *original, const VexGuestLayout *layout);
