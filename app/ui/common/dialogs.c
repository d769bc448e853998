#include "ui/common/dialogs.h"

void
fw_show_error(gpointer widget, const char *heading, const GError *error)
{
  g_autofree char *message = g_utf8_make_valid(error->message, -1);
  GtkWidget *dialog =
      adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(widget)), heading, message);

  adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", _("_Close"));
  adw_message_dialog_set_default_response(ADW_MESSAGE_DIALOG(dialog), "close");
  gtk_window_present(GTK_WINDOW(dialog));
}

typedef struct {
  GtkWidget *widget;
  FwFileFunc func;
  char *detail;
} Choice;

static void
on_chosen(GtkNativeDialog *dialog, int response, Choice *choice)
{
  g_autoptr(GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog)) : NULL;
  g_autoptr(GError) error = NULL;

  if (file && !g_file_peek_path(file)) {
    g_set_error(&error, FW_ERROR, FW_ERROR_INVALID,
                _("That place is not on this computer. Choose a local folder."));
    fw_show_error(choice->widget, _("Not a Local File"), error);
  } else if (file && gtk_widget_get_root(choice->widget)) {
    choice->func(choice->widget, g_file_peek_path(file), choice->detail);
  }
  g_object_unref(choice->widget);
  g_free(choice->detail);
  g_free(choice);
  g_object_unref(dialog);
}

static void
add_filter(GtkFileChooser *chooser, const char *name, const char *const *patterns)
{
  g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();

  gtk_file_filter_set_name(filter, name);
  for (; *patterns; patterns++)
    gtk_file_filter_add_pattern(filter, *patterns);
  gtk_file_chooser_add_filter(chooser, filter);
}

void
fw_choose_file(gpointer widget, const char *title, GtkFileChooserAction action, const char *name,
               FwFileFunc func, const char *detail)
{
  GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
      title, GTK_WINDOW(gtk_widget_get_root(widget)), action, NULL, NULL);

  if (name) {
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), name);
  } else if (!detail && action == GTK_FILE_CHOOSER_ACTION_OPEN) {
    add_filter(GTK_FILE_CHOOSER(dialog), _("Sessions and perf recordings"),
               (const char *[]){"*.flamewatch", "*.data", "*.data.*", "data", "*.perf", NULL});
    add_filter(GTK_FILE_CHOOSER(dialog), _("All files"), (const char *[]){"*", NULL});
  }
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
  g_signal_connect(
      dialog, "response", G_CALLBACK(on_chosen),
      g_memdup2(&(Choice){g_object_ref(widget), func, g_strdup(detail)}, sizeof(Choice)));
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}
