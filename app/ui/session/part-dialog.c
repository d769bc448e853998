#include "ui/session/part-dialog.h"

#define KEY "fw-question"

typedef struct {
  FwOpenPartFunc open;
  GtkWindow *window;
  GtkEditable *entry;
  GtkLabel *problem;
} Question;

static FwFilter *
parse(const Question *question, GError **error)
{
  return fw_filter_parse(gtk_editable_get_text(question->entry), NULL, error);
}

static void
on_changed(AdwMessageDialog *dialog)
{
  const Question *question = g_object_get_data(G_OBJECT(dialog), KEY);
  g_autoptr(GError) error = NULL;
  g_autoptr(FwFilter) part = parse(question, &error);

  fw_label_show(question->problem, error ? error->message : NULL);
  adw_message_dialog_set_response_enabled(dialog, "open", part && fw_filter_fields(part) != 0);
}

static void
on_open(AdwMessageDialog *dialog)
{
  const Question *question = g_object_get_data(G_OBJECT(dialog), KEY);
  g_autoptr(FwFilter) part = parse(question, NULL);

  if (part)
    question->open(question->window, part);
}

static GtkWidget *
make_fields(Question *question)
{
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 6);
  GtkWidget *entry =
      g_object_new(GTK_TYPE_ENTRY, "text", "time < 10s", "activates-default", TRUE, NULL);
  GtkWidget *problem = g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "visible", FALSE, NULL);

  gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Filter"),
                                 -1);
  gtk_widget_add_css_class(problem, "error");
  gtk_box_append(GTK_BOX(box), entry);
  gtk_box_append(GTK_BOX(box), problem);
  question->entry = GTK_EDITABLE(entry);
  question->problem = GTK_LABEL(problem);
  return box;
}

void
fw_ask_for_part(GtkWindow *window, const GError *reason, FwOpenPartFunc open)
{
  const char *heading = _("Too Large for the Memory");
  g_autofree char *body = g_utf8_make_valid(reason->message, -1);
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(window, heading, body));
  Question *question = g_new(Question, 1);

  *question = (Question){.open = open, .window = window};
  g_object_set_data_full(G_OBJECT(dialog), KEY, question, g_free);
  gtk_window_set_title(GTK_WINDOW(dialog), heading);
  adw_message_dialog_set_extra_child(dialog, make_fields(question));
  adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "open", _("_Open This Part"),
                                   NULL);
  adw_message_dialog_set_response_appearance(dialog, "open", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response(dialog, "open");
  g_signal_connect_object(question->entry, "changed", G_CALLBACK(on_changed), dialog,
                          G_CONNECT_SWAPPED);
  g_signal_connect(dialog, "response::open", G_CALLBACK(on_open), NULL);
  gtk_window_present(GTK_WINDOW(dialog));
  gtk_widget_grab_focus(GTK_WIDGET(question->entry));
}
