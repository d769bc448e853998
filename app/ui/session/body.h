/* What is beside the sidebar. It has four children, from the top down: the filter bar, the time
 * strip, the notices, and the page.
 *
 * A box would serve the bars first, and leave the page no rows on a small screen. Here the page
 * gets a useful height first. The filter bar is next, since an open builder is what the user works
 * in, and the strip has what remains. While the builder leaves too little, the strip is hidden. */
#pragma once

#include <gtk/gtk.h>

#define FW_TYPE_SESSION_BODY (fw_session_body_get_type())
G_DECLARE_FINAL_TYPE(FwSessionBody, fw_session_body, FW, SESSION_BODY, GtkWidget)
