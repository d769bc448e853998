/* Opens a session, or imports another tool's file into the cache, with progress and Cancel.
 *
 * It emits "finished" with the document and an error; both are NULL if it was cancelled. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_LOADING_PAGE (fw_loading_page_get_type())
G_DECLARE_FINAL_TYPE(FwLoadingPage, fw_loading_page, FW, LOADING_PAGE, GtkBox)

/* With a @part, it loads only the samples that match. */
void fw_loading_page_open(FwLoadingPage *self, const char *path, const FwFilter *part);

/* Opens a copy of the session @path with better names, as a new run. */
void fw_loading_page_rename(FwLoadingPage *self, const char *path, gboolean downloads);
