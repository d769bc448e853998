/* A layout as a table. Any thread. */
#pragma once

#include "analysis/memory/layout.h"

/* A row for the whole, and then one for each field and hole. The error is that of fw_layout_new().
 */
FwTable *fw_layout_table(FwSelection *selection, FwLayoutOptions options, GError **error);
