/* Tables of the cost by source line. They show a line's text where the file that was compiled is
 * found, at its own path or in a @source_folder, which may be NULL. Any thread. */
#pragma once

#include "analysis/tables/table.h"

/* The lines that were running, the costliest first. */
FwTable *fw_lines_table(FwSelection *selection, const char *source_folder);

/* One function's source in its order, with what each line cost itself and through its calls. */
FwTable *fw_source_table(FwSelection *selection, const FwSymbol *symbol, const char *source_folder);
