/* One session: its pages, under the filter bar and the time strip. Its actions are "session.*".
 *
 * It emits "saved" when the document has a new file. The signal's argument is TRUE if the user
 * saved in order to leave the session, which is what the action "session.save-first" is for. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_SESSION_PAGE (fw_session_page_get_type())
G_DECLARE_FINAL_TYPE(FwSessionPage, fw_session_page, FW, SESSION_PAGE, GtkBox)

/* @output is what a recorded command printed, or NULL. */
FwSessionPage *fw_session_page_new(FwDocument *document, GMenuModel *app_menu, const char *output);
FwDocument *fw_session_page_get_document(FwSessionPage *self);

/* Shows the flame graph, with a hint. */
void fw_session_page_introduce(FwSessionPage *self, const char *hint);
