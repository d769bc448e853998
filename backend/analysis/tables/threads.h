/* The table of threads, the costliest first: what the time strip draws. Any thread. */
#pragma once

#include "analysis/tables/table.h"

FwTable *fw_threads_table(FwSelection *selection);
