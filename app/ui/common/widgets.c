#include "ui/common/widgets.h"

void
fw_box_clear(GtkBox *box)
{
  while (gtk_widget_get_first_child(GTK_WIDGET(box)))
    gtk_box_remove(box, gtk_widget_get_first_child(GTK_WIDGET(box)));
}

void
fw_list_box_clear(GtkListBox *list)
{
  while (gtk_list_box_get_row_at_index(list, 0))
    gtk_list_box_remove(list, GTK_WIDGET(gtk_list_box_get_row_at_index(list, 0)));
}

void
fw_label_show(GtkLabel *label, const char *text)
{
  gtk_label_set_text(label, text ? text : "");
  gtk_widget_set_visible(GTK_WIDGET(label), text != NULL);
}

void
fw_label_set_line(GtkLabel *label, const char *text)
{
  g_autoptr(GString) line = g_string_new(text);

  g_string_replace(line, "\n", " · ", 0);
  gtk_label_set_text(label, line->str);
}

void
fw_set_css_class(gpointer widget, const char *name, gboolean is_set)
{
  if (is_set)
    gtk_widget_add_css_class(widget, name);
  else
    gtk_widget_remove_css_class(widget, name);
}

char *
fw_editable_dup_stripped(GtkEditable *entry)
{
  g_autofree char *text = g_strdup(gtk_editable_get_text(entry));

  g_strstrip(text);
  if (*text == '\0')
    return NULL;
  return g_steal_pointer(&text);
}
