/* Tables of the cost by source line. They show a line's text where its file is found, unless the
 * file was changed after the recording. Any thread. */
#pragma once

#include "analysis/tables/table.h"

/* The lines that were running, the costliest first. */
FwTable *fw_lines_table(FwSelection *selection);

/* One function's source in its order, with what each line cost itself and through its calls. */
FwTable *fw_source_table(FwSelection *selection, const FwSymbol *symbol);
