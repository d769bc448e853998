/* A button whose popover is the time strip as a table. It also lists the threads that the filter
 * has not chosen, so that activating a row can choose another. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_THREADS_BUTTON (fw_threads_button_get_type())
G_DECLARE_FINAL_TYPE(FwThreadsButton, fw_threads_button, FW, THREADS_BUTTON, AdwBin)

GtkWidget *fw_threads_button_new(FwDocument *document);
