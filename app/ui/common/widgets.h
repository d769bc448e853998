/* Small things that GTK's own widgets lack. Main thread only. */
#pragma once

#include <gtk/gtk.h>

/* These remove all children. */
void fw_box_clear(GtkBox *box);
void fw_list_box_clear(GtkListBox *list);

/* Shows @text, or hides the label if @text is NULL. */
void fw_label_show(GtkLabel *label, const char *text);

/* Shows the lines of @text side by side. */
void fw_label_set_line(GtkLabel *label, const char *text);

void fw_set_css_class(gpointer widget, const char *name, gboolean is_set);

/* The entry's text without spaces around it, in a new string. NULL if that leaves nothing. */
char *fw_editable_dup_stripped(GtkEditable *entry);
