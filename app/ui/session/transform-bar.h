/* The bar that lists a session's transforms, each as a chip that removes it. It takes no room while
 * there are none. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_TRANSFORM_BAR (fw_transform_bar_get_type())
G_DECLARE_FINAL_TYPE(FwTransformBar, fw_transform_bar, FW, TRANSFORM_BAR, AdwBin)

/* It gives @page, and so all widgets in it, the actions "transform.merge" and "transform.collapse".
 * Their parameter is the name of a function or of a binary. */
GtkWidget *fw_transform_bar_new(FwDocument *document, GtkWidget *page);
