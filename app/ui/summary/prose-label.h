/* Shows a finding's prose in a label, with its names set apart. Private to this folder. */
#pragma once

#include <gtk/gtk.h>

void fw_label_set_prose(GtkLabel *label, const char *prose);
