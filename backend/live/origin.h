/* What every live recording says about where it was made. One thread. */
#pragma once

#include "records/decoder.h"
#include "session/writer.h"

/* Writes this machine's name, kernel, CPU and caches, and the date. */
void fw_origin_describe_machine(FwWriter *writer);

/* Has the executions that @decoder sees written to the session, which also says where their
 * arguments are from. Of @options, only the flags count. */
void fw_origin_keep_executions(FwWriter *writer, FwDecoder *decoder, FwExecutionOptions options);

/* The note on binaries that samples needed and that could not be read; NULL if there are none. */
char *fw_origin_describe_missing(const FwStacks *stacks);

/* Gives the session the code of its samples, after the last one. */
void fw_origin_keep_code(FwWriter *writer, FwStacks *stacks, gboolean omits_machine_code);
