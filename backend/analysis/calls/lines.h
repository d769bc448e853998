/* Tables of the cost by source line, beside the line's text where its file is found. A file that
 * was changed after the recording is not believed. Any thread. */
#pragma once

#include "analysis/tables/table.h"

/* The lines that were running, the costliest first. */
FwTable *fw_lines_table(FwSelection *selection);

/* One function's source in its order, with what each line cost itself and through its calls. */
FwTable *fw_source_table(FwSelection *selection, const FwSymbol *symbol);
