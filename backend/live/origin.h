/* What every live recording says about where it was made. One thread. */
#pragma once

#include "records/stacks.h"
#include "session/writer.h"

/* Writes this machine's name, kernel, CPU and caches, and the date. */
void fw_origin_describe_machine(FwWriter *writer);

/* The note on binaries that samples needed and that could not be read; NULL if there are none. */
char *fw_origin_describe_missing(const FwStacks *stacks);

/* Gives the session the code of its samples, after the last one. */
void fw_origin_keep_code(FwWriter *writer, FwStacks *stacks, gboolean omits_machine_code);
