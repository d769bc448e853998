/* The table of threads, with the costliest first. It has the figures behind the time strip. Any
 * thread. */
#pragma once

#include "analysis/tables/table.h"

FwTable *fw_threads_table(FwSelection *selection);
