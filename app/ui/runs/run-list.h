/* Lists the runs (runs.h), and says what they take on the disk. A row opens its run, and has
 * buttons to compare with it and to remove it.
 *
 * It emits "removed" when the user has removed a run. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_RUN_LIST (fw_run_list_get_type())
G_DECLARE_FINAL_TYPE(FwRunList, fw_run_list, FW, RUN_LIST, GtkBox)

/* Makes a list the popover of @button. It is read each time that opens.
 * @document is the session to compare the runs with, or NULL. The list borrows it. */
FwRunList *fw_run_list_add_to_button(GtkMenuButton *button, FwDocument *document);

/* For a list on a page: it shows no more than @n_rows, and nothing at all if there are no runs. */
void fw_run_list_shorten(FwRunList *self, guint n_rows);
void fw_run_list_refresh(FwRunList *self);
