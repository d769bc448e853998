/* Folded stacks, as FlameGraph's scripts read them: "comm;root;…;leaf NUMBER". Any thread. */
#pragma once

#include "analysis/select/selection.h"

#include <stdio.h>

void fw_write_folded(FwSelection *selection, FILE *out);
