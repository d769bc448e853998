#include "ui/common/dialogs.h"

#include "ui/common/dialog-words.h"

void
fw_show_error(gpointer widget, const char *heading, const GError *error)
{
  g_autofree char *message = fw_in_dialog_words(error->message);
  GtkWindow *parent = GTK_WINDOW(gtk_widget_get_root(widget));
  GtkWidget *dialog = adw_message_dialog_new(parent, heading, message);

  gtk_window_set_title(GTK_WINDOW(dialog), heading);
  adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", _("_Close"));
  adw_message_dialog_set_default_response(ADW_MESSAGE_DIALOG(dialog), "close");
  gtk_window_present(GTK_WINDOW(dialog));
}

/* What a file chooser keeps while it is open. */
typedef struct {
  GtkWidget *widget; /* a reference */
  FwFileFunc func;
  char *detail;
} FileRequest;

static void
deliver_file(const FileRequest *request, GFile *file)
{
  const char *path = g_file_peek_path(file);

  if (!path) {
    g_autoptr(GError) error =
        g_error_new_literal(FW_ERROR, FW_ERROR_INVALID,
                            _("That place is not on this computer. Choose a local folder."));

    fw_show_error(request->widget, _("Not a Local File"), error);
    return;
  }

  /* The widget may have left its window while the chooser was open. */
  if (gtk_widget_get_root(request->widget))
    request->func(request->widget, path, request->detail);
}

static void
on_response(GtkNativeDialog *dialog, int response, FileRequest *request)
{
  g_autoptr(GFile) file = NULL;

  if (response == GTK_RESPONSE_ACCEPT)
    file = gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog));
  if (file)
    deliver_file(request, file);

  g_object_unref(request->widget);
  g_free(request->detail);
  g_free(request);
  g_object_unref(dialog);
}

static void
add_filter(GtkFileChooser *chooser, const char *name, const char *const *patterns)
{
  g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();

  gtk_file_filter_set_name(filter, name);
  for (guint i = 0; patterns[i]; i++)
    gtk_file_filter_add_pattern(filter, patterns[i]);
  gtk_file_chooser_add_filter(chooser, filter);
}

static void
add_session_filters(GtkFileChooser *chooser)
{
  static const char *const sessions[] = {
      "*.flamewatch", "*.data",  "*.data.*",   "data",     "*.perf",      "*.pprof",     "*.prof",
      "*.pb",         "*.pb.gz", "*.pprof.gz", "*.folded", "*.folded.gz", "*.collapsed", NULL};
  static const char *const everything[] = {"*", NULL};

  add_filter(chooser, _("Sessions and profiles"), sessions);
  add_filter(chooser, _("All files"), everything);
}

void
fw_choose_file(gpointer widget, const char *title, GtkFileChooserAction action, const char *name,
               FwFileFunc func, const char *detail)
{
  GtkWindow *parent = GTK_WINDOW(gtk_widget_get_root(widget));
  GtkFileChooserNative *dialog = gtk_file_chooser_native_new(title, parent, action, NULL, NULL);
  FileRequest *request = g_new(FileRequest, 1);

  if (name)
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), name);
  else if (!detail && action == GTK_FILE_CHOOSER_ACTION_OPEN)
    add_session_filters(GTK_FILE_CHOOSER(dialog));

  *request = (FileRequest){
      .widget = g_object_ref(widget),
      .func = func,
      .detail = g_strdup(detail),
  };
  g_signal_connect(dialog, "response", G_CALLBACK(on_response), request);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}
