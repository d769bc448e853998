/* A form has many controls, in cards that come and go, and they also emit signals when nothing has
 * changed. So this listens to none of them. While the notice is in sight, it writes down their
 * values after each frame, and compares them with those of the first. */
#include "ui/record/form-problem.h"

#define FORM_KEY "fw-form"
#define VALUES_KEY "fw-refused-values"

static void
append_values(GtkWidget *widget, GString *values)
{
  if (GTK_IS_POPOVER(widget) || GTK_IS_LIST_VIEW(widget))
    return;
  if (GTK_IS_TEXT(widget))
    g_string_append_printf(values, "%s\n", gtk_editable_get_text(GTK_EDITABLE(widget)));
  else if (GTK_IS_DROP_DOWN(widget))
    g_string_append_printf(values, "%u\n", gtk_drop_down_get_selected(GTK_DROP_DOWN(widget)));
  else if (ADW_IS_COMBO_ROW(widget))
    g_string_append_printf(values, "%u\n", adw_combo_row_get_selected(ADW_COMBO_ROW(widget)));
  else if (GTK_IS_SWITCH(widget))
    g_string_append_printf(values, "%d\n", gtk_switch_get_active(GTK_SWITCH(widget)));
  else if (GTK_IS_STACK(widget))
    g_string_append_printf(values, "%p\n", (void *)gtk_stack_get_visible_child(GTK_STACK(widget)));

  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child))
    append_values(child, values);
}

static void
on_painted(GtkLabel *notice)
{
  const char *refused = g_object_get_data(G_OBJECT(notice), VALUES_KEY);
  g_autoptr(GString) values = NULL;

  if (!gtk_widget_get_mapped(GTK_WIDGET(notice)))
    return;
  values = g_string_new(NULL);
  append_values(g_object_get_data(G_OBJECT(notice), FORM_KEY), values);
  if (!refused)
    g_object_set_data_full(G_OBJECT(notice), VALUES_KEY, g_strdup(values->str), g_free);
  else if (strcmp(refused, values->str) != 0)
    fw_form_problem_show(notice, NULL);
}

static void
on_realize(GtkWidget *notice)
{
  g_signal_connect_object(gtk_widget_get_frame_clock(notice), "after-paint", G_CALLBACK(on_painted),
                          notice, G_CONNECT_SWAPPED);
}

void
fw_form_problem_attach(GtkLabel *notice, GtkWidget *form)
{
  g_object_set_data(G_OBJECT(notice), FORM_KEY, form);
  g_signal_connect(notice, "realize", G_CALLBACK(on_realize), NULL);
}

void
fw_form_problem_show(GtkLabel *notice, const char *text)
{
  g_object_set_data(G_OBJECT(notice), VALUES_KEY, NULL);
  fw_label_show(notice, text);
  /* The same text as before would bring no frame. */
  gtk_widget_queue_draw(GTK_WIDGET(notice));
}
