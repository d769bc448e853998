/* The source file of a listing's mark, with syntax colours and each line's cost; or why it cannot
 * be shown. It reads the file on another thread.
 *
 * It emits "chosen" with the number of the line that the user has put the cursor in, and
 * "loaded" when it has found a file or failed to. Its button activates the action
 * "code.choose-folder". */
#pragma once

#include "analysis/code/mark.h"
#include "ui/common/ui.h"

#define FW_TYPE_SOURCE_PANE (fw_source_pane_get_type())
G_DECLARE_FINAL_TYPE(FwSourcePane, fw_source_pane, FW, SOURCE_PANE, AdwBin)

/* @mark is in @listing. @folder is where moved files are, or NULL. The file is read again only for
 * another listing or another file. */
void fw_source_pane_show(FwSourcePane *self, FwListing *listing, FwCodeMark mark,
                         const char *folder);

/* Where the file is on this machine, even if it has changed. NULL if it was not found. */
const char *fw_source_pane_get_local_path(FwSourcePane *self);

/* What is uncertain about the text that is shown, or NULL. */
const char *fw_source_pane_get_caveat(FwSourcePane *self);
