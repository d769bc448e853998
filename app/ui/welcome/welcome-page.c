#include "ui/welcome/welcome-page.h"

#include "base/text.h"
#include "ui/common/settings.h"
#include "ui/runs/run-list.h"

#define MAX_RECENT_ROWS 6
#define MAX_RUN_ROWS 3
/* This marks our entries in the desktop's list of recent files. */
#define RECENT_GROUP "flamewatch"

struct _FwWelcomePage {
  GtkBox parent;

  /* Template */
  GtkMenuButton *menu_button, *runs_button;
  FwRunList *runs;
  GtkListBox *recent;
  GtkWidget *recent_group;
  AdwActionRow *again; /* Record Again */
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

/* Appends a row that opens @path. */
static void
add_row(FwWelcomePage *self, const char *path, const char *title, const char *subtitle)
{
  g_autofree char *title_markup = g_markup_escape_text(title, -1);
  g_autofree char *subtitle_markup = g_markup_escape_text(subtitle, -1);
  GtkWidget *row =
      g_object_new(ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle", subtitle_markup,
                   "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE, NULL);

  gtk_actionable_set_action_target(GTK_ACTIONABLE(row), "^ay", path);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open-path");
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), gtk_image_new_from_icon_name("go-next-symbolic"));
  gtk_list_box_append(self->recent, row);
}

static int
newest_first(gconstpointer a, gconstpointer b)
{
  return g_date_time_compare(gtk_recent_info_get_modified((gpointer)b),
                             gtk_recent_info_get_modified((gpointer)a));
}

/* Returns FALSE if the entry is another program's, or its file is gone. */
static gboolean
add_recent_row(FwWelcomePage *self, GtkRecentInfo *info)
{
  g_autofree char *path = NULL;
  g_autofree char *folder = NULL;
  char *last_slash;

  if (!gtk_recent_info_has_group(info, RECENT_GROUP) || !gtk_recent_info_exists(info))
    return FALSE;
  path = g_filename_from_uri(gtk_recent_info_get_uri(info), NULL, NULL);
  if (!path)
    return FALSE;

  /* The path is absolute. Cutting it at its last slash leaves the folder and the file's name. */
  folder = fw_printable(path);
  last_slash = strrchr(folder, '/');
  if (!last_slash)
    return FALSE;
  *last_slash = '\0';
  add_row(self, path, last_slash + 1, folder);
  return TRUE;
}

static void
list_recent(FwWelcomePage *self)
{
  GList *items = gtk_recent_manager_get_items(gtk_recent_manager_get_default());
  guint n_rows = 0;

  items = g_list_sort(items, newest_first);
  for (GList *item = items; item && n_rows < MAX_RECENT_ROWS; item = item->next) {
    if (add_recent_row(self, item->data))
      n_rows++;
  }
  g_list_free_full(items, (GDestroyNotify)gtk_recent_info_unref);
}

static void
show_record_again(FwWelcomePage *self)
{
  g_autoptr(GSettings) settings = fw_settings_new("recording");
  g_autofree char *title = g_settings_get_string(settings, "title");
  g_autofree char *markup = g_markup_escape_text(title, -1);

  adw_action_row_set_subtitle(self->again, markup);
  gtk_widget_set_visible(GTK_WIDGET(self->again), *title != '\0');
}

static void
refresh(FwWelcomePage *self)
{
  show_record_again(self);
  fw_run_list_refresh(self->runs);

  fw_list_box_clear(self->recent);
  list_recent(self);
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
  g_type_ensure(FW_TYPE_RUN_LIST);
  FW_TEMPLATE("welcome/welcome-page.ui");
  FW_CHILD(FwWelcomePage, menu_button);
  FW_CHILD(FwWelcomePage, runs_button);
  FW_CHILD(FwWelcomePage, runs);
  FW_CHILD(FwWelcomePage, recent);
  FW_CHILD(FwWelcomePage, recent_group);
  FW_CHILD(FwWelcomePage, again);
  FW_CALLBACK(refresh);
}

static void
fw_welcome_page_init(FwWelcomePage *self)
{
  FwRunList *all_runs;

  gtk_widget_init_template(GTK_WIDGET(self));
  all_runs = fw_run_list_add_to_button(self->runs_button, NULL);
  g_signal_connect_swapped(all_runs, "removed", G_CALLBACK(refresh), self);
  fw_run_list_shorten(self->runs, MAX_RUN_ROWS);
}
