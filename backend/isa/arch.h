/* The former name of FwIsa. */
#pragma once

#include "isa/isa.h"

typedef FwIsa FwArch;
#define fw_arch_find fw_isa_find
