/* Google's pprof format: a protocol buffer, compressed with gzip. Any thread. */
#pragma once

#include "analysis/select/selection.h"

#include <stdio.h>

void fw_write_pprof(const FwSelection *selection, FILE *out);
