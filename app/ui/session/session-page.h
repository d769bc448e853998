/* One session: its pages, under the filter bar and the time strip. Its actions are "session.*".
 *
 * It emits "saved" when the document has a new file. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_SESSION_PAGE (fw_session_page_get_type())
G_DECLARE_FINAL_TYPE(FwSessionPage, fw_session_page, FW, SESSION_PAGE, GtkBox)

/* @output is what a recorded command printed, or NULL. */
FwSessionPage *fw_session_page_new(FwDocument *document, GMenuModel *app_menu, const char *output);
FwDocument *fw_session_page_get_document(FwSessionPage *self);

/* See fw_session_header_offer_again(). */
void fw_session_page_offer_again(FwSessionPage *self, const char *target);

/* Call it when runs have been removed. */
void fw_session_page_refresh_runs(FwSessionPage *self);

/* Shows the findings, with a hint. */
void fw_session_page_introduce(FwSessionPage *self, const char *hint);
