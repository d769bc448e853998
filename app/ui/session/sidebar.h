/* The column of buttons that turns a session's pages. It is slim, so that ten pages fit a small
 * screen. A page for which the session has no data is dimmed, but can be opened, since it offers to
 * record what is lacking.
 *
 * For the keyboard it is one stop, in which Up and Down turn the pages. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_SIDEBAR (fw_sidebar_get_type())
G_DECLARE_FINAL_TYPE(FwSidebar, fw_sidebar, FW, SIDEBAR, GtkBox)

/* Call it once, when the document's place has a view. */
void fw_sidebar_set_document(FwSidebar *self, FwDocument *document);
