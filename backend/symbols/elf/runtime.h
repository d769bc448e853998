/* What kind of code a binary has, from what it exports. Private to the symbols folder. */
#pragma once

#include "model/sample.h"

#include <gelf.h>

/* Sets @dso's `kind` and `runtime`. */
void fw_elf_classify(Elf *elf, FwDso *dso);
