#include "ui/code/editor.h"

#include "base/text.h"
#include "ui/common/dialogs.h"

#define PLAIN_TEXT "text/plain"

/* The desktop has no way to name a line. These editors take one as "+LINE". */
static const char *const editors_with_lines[] = {"emacs", "geany", "gedit", "gvim", "pluma", NULL};

/* Some endings of source files also belong to other kinds of file. */
static GAppInfo *
find_editor(const char *path)
{
  g_autofree char *type = g_content_type_guess(path, NULL, 0, NULL);

  return g_app_info_get_default_for_type(g_content_type_is_a(type, PLAIN_TEXT) ? type : PLAIN_TEXT,
                                         FALSE);
}

static gboolean
launch(const char *path, guint32 line, GAppLaunchContext *context, GError **error)
{
  g_autoptr(GAppInfo) editor = find_editor(path);
  const char *program = editor ? g_app_info_get_executable(editor) : NULL;
  g_autofree char *uri = g_filename_to_uri(path, NULL, error);

  if (!uri)
    return FALSE;
  /* A sandbox sees no editor, and this asks the desktop's portal. */
  if (!editor)
    return g_app_info_launch_default_for_uri(uri, context, error);
  if (line != 0 && program && g_strv_contains(editors_with_lines, fw_file_name(program))) {
    g_autofree char *position = g_strdup_printf("+%u", line);
    const char *words[] = {program, position, path, NULL};

    return g_spawn_async(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, error);
  }
  return g_app_info_launch_uris(editor, &(GList){.data = uri}, context, error);
}

void
fw_open_in_editor(GtkWidget *widget, const char *path, guint32 line)
{
  g_autoptr(GdkAppLaunchContext) context =
      gdk_display_get_app_launch_context(gtk_widget_get_display(widget));
  g_autoptr(GError) cause = NULL;
  g_autoptr(GError) error = NULL;

  if (launch(path, line, G_APP_LAUNCH_CONTEXT(context), &cause))
    return;
  g_set_error(&error, FW_ERROR, FW_ERROR_INVALID,
              _("%s. Choose a default application for text files in the desktop’s settings."),
              cause->message);
  fw_show_error(widget, _("Could Not Open an Editor"), error);
}
