/* The start of the filter bar, which chooses what is shown. A session with waits has buttons for
 * time on the CPU, waiting and wall-clock time, and one that hides idle waits. Any further events
 * are in a menu. It is hidden if there is nothing to choose. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_EVENT_CHOOSER (fw_event_chooser_get_type())
G_DECLARE_FINAL_TYPE(FwEventChooser, fw_event_chooser, FW, EVENT_CHOOSER, GtkBox)

/* Call this once. The chooser borrows @document. */
void fw_event_chooser_set_document(FwEventChooser *self, FwDocument *document);
