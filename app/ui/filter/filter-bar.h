/* A session's filter: its clauses as chips, an entry for more, the builder, the event, and how many
 * samples match. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_FILTER_BAR (fw_filter_bar_get_type())
G_DECLARE_FINAL_TYPE(FwFilterBar, fw_filter_bar, FW, FILTER_BAR, GtkBox)

FwFilterBar *fw_filter_bar_new(FwDocument *document);

/* Moves to the entry, or opens or closes the builder. */
void fw_filter_bar_focus(FwFilterBar *self, gboolean builder);
