/* The header bar of a session: its name, the history, the runs and the menus. What the buttons do
 * is up to the actions of the session's page and of the window. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_SESSION_HEADER (fw_session_header_get_type())
G_DECLARE_FINAL_TYPE(FwSessionHeader, fw_session_header, FW, SESSION_HEADER, AdwBin)

/* Call it once. The header borrows @document. */
void fw_session_header_set_document(FwSessionHeader *self, FwDocument *document,
                                    GMenuModel *app_menu);

/* Call it when the document has a new name, or the runs have changed. */
void fw_session_header_refresh(FwSessionHeader *self);

/* Shows the Record Again button, which would record @target; or hides it for NULL. */
void fw_session_header_offer_again(FwSessionHeader *self, const char *target);
