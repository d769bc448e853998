/* The bar that edits a session's filter. It has a chip for each clause, an entry for new clauses,
 * the builder, the choice of event, and the number of samples that match. Its height changes only
 * with the builder, so a new clause or a mistake moves nothing on the page. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_FILTER_BAR (fw_filter_bar_get_type())
G_DECLARE_FINAL_TYPE(FwFilterBar, fw_filter_bar, FW, FILTER_BAR, GtkBox)

/* The bar borrows @document. */
FwFilterBar *fw_filter_bar_new(FwDocument *document);

/* With @builder, opens or closes the builder. Without it, moves the focus to the entry. */
void fw_filter_bar_focus(FwFilterBar *self, gboolean builder);
