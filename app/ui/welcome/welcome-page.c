#include "ui/welcome/welcome-page.h"

#include "base/text.h"
#include "ui/common/settings.h"
#include "ui/document/document.h"

#include <fnmatch.h>
#include <sys/stat.h>

#define MAX_ROWS 6
#define RECENT_GROUP "flamewatch"

struct _FwWelcomePage {
  GtkBox parent;

  GtkMenuButton *menu_button;
  GtkListBox *recent;
  GtkWidget *recent_group;
  AdwActionRow *again;
};

G_DEFINE_FINAL_TYPE(FwWelcomePage, fw_welcome_page, GTK_TYPE_BOX)

void
fw_remember_file(const char *path)
{
  g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
  GtkRecentData data = {.mime_type = "application/x-flamewatch",
                        .app_name = "Flamewatch",
                        .app_exec = "flamewatch %f",
                        .groups = (char *[]){RECENT_GROUP, NULL}};

  if (uri)
    gtk_recent_manager_add_full(gtk_recent_manager_get_default(), uri, &data);
}

static GtkWidget *
add_row(FwWelcomePage *self, const char *path, const char *title, const char *subtitle)
{
  g_autofree char *safe_title = g_markup_escape_text(title, -1);
  g_autofree char *safe_subtitle = g_markup_escape_text(subtitle, -1);
  GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", safe_title, "subtitle", safe_subtitle,
                                "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE, NULL);

  gtk_actionable_set_action_target(GTK_ACTIONABLE(row), "^ay", path);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open-path");
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), gtk_image_new_from_icon_name("go-next-symbolic"));
  gtk_list_box_append(self->recent, row);
  return row;
}

static void
add_unsaved(FwWelcomePage *self)
{
  g_autofree char *folder = fw_cache_folder();
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GDateTime) time = NULL;
    g_autofree char *when = NULL;
    struct stat info;

    if (fnmatch("recording-*.flamewatch", name, 0) != 0 || stat(path, &info) != 0 ||
        info.st_size == 0)
      continue;
    time = g_date_time_new_from_unix_local(info.st_mtime);
    when = g_date_time_format(time, "%x %X");
    g_object_set(add_row(self, path, _("Re_cover an Unsaved Recording"), when), "use-underline",
                 TRUE, NULL);
  }
}

static int
newest_first(gconstpointer a, gconstpointer b)
{
  return g_date_time_compare(gtk_recent_info_get_modified((gpointer)b),
                             gtk_recent_info_get_modified((gpointer)a));
}

static void
refresh(FwWelcomePage *self)
{
  GList *items =
      g_list_sort(gtk_recent_manager_get_items(gtk_recent_manager_get_default()), newest_first);
  g_autoptr(GSettings) settings = fw_settings_new("recording");
  g_autofree char *last = g_settings_get_string(settings, "title");
  g_autofree char *safe_last = g_markup_escape_text(last, -1);
  guint n = 0;

  adw_action_row_set_subtitle(self->again, safe_last);
  gtk_widget_set_visible(GTK_WIDGET(self->again), *last != '\0');

  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->recent, 0));)
    gtk_list_box_remove(self->recent, GTK_WIDGET(row));
  add_unsaved(self);
  for (GList *item = items; item && n < MAX_ROWS; item = item->next) {
    g_autofree char *path =
        gtk_recent_info_has_group(item->data, RECENT_GROUP)
            ? g_filename_from_uri(gtk_recent_info_get_uri(item->data), NULL, NULL)
            : NULL;
    g_autofree char *printable =
        path && gtk_recent_info_exists(item->data) ? fw_printable(path) : NULL;
    char *slash = printable ? strrchr(printable, '/') : NULL;

    if (slash) {
      *slash = '\0';
      add_row(self, path, slash + 1, printable);
      n++;
    }
  }
  g_list_free_full(items, (GDestroyNotify)gtk_recent_info_unref);
  gtk_widget_set_visible(self->recent_group,
                         gtk_list_box_get_row_at_index(self->recent, 0) != NULL);
}

void
fw_welcome_page_set_menu(FwWelcomePage *self, GMenuModel *menu)
{
  gtk_menu_button_set_menu_model(self->menu_button, menu);
}

static void
fw_welcome_page_class_init(FwWelcomePageClass *klass)
{
  FW_TEMPLATE("welcome/welcome-page.ui");
  FW_CHILD(FwWelcomePage, menu_button);
  FW_CHILD(FwWelcomePage, recent);
  FW_CHILD(FwWelcomePage, recent_group);
  FW_CHILD(FwWelcomePage, again);
  FW_CALLBACK(refresh);
}

static void
fw_welcome_page_init(FwWelcomePage *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
