#include "ui/filter/saved-filters.h"

#include "filter/rows.h"

/* The filters are kept in a key file. Each key is a filter's name, escaped as in a URI so that it
 * can hold any character. */
#define GROUP "Filters"

static char *
file_path(void)
{
  return g_build_filename(g_get_user_config_dir(), "flamewatch", "filters.ini", NULL);
}

/* A missing file counts as empty. A file that does not parse is an error, so that saving never
 * replaces it. */
static GKeyFile *
load(GError **error)
{
  g_autofree char *path = file_path();
  g_autoptr(GKeyFile) file = g_key_file_new();

  if (g_file_test(path, G_FILE_TEST_EXISTS) &&
      !g_key_file_load_from_file(file, path, G_KEY_FILE_KEEP_COMMENTS, error)) {
    g_prefix_error(error, _("Repair or remove “%s”. "), path);
    return NULL;
  }
  return g_steal_pointer(&file);
}

/* Adds an item for each saved filter to both menus. */
static void
list_saved_filters(GMenu *use_menu, GMenu *forget_menu)
{
  g_autoptr(GKeyFile) file = load(NULL);
  g_auto(GStrv) keys = NULL;

  if (file)
    keys = g_key_file_get_keys(file, GROUP, NULL, NULL);
  if (!keys)
    return;

  for (guint i = 0; keys[i]; i++) {
    g_autofree char *name = g_uri_unescape_string(keys[i], NULL);
    g_autofree char *filter = g_key_file_get_string(file, GROUP, keys[i], NULL);
    g_autoptr(GString) label = NULL;

    if (!name || !filter || !g_utf8_validate(name, -1, NULL))
      continue;

    /* In a menu, a single underscore would mark a mnemonic. */
    label = g_string_new(name);
    g_string_replace(label, "_", "__", 0);
    fw_menu_add(use_menu, label->str, "builder.use", filter);
    fw_menu_add(forget_menu, label->str, "builder.forget", name);
  }
}

GMenuModel *
fw_saved_filters_menu(void)
{
  g_autoptr(GMenu) presets = g_menu_new();
  g_autoptr(GMenu) saved = g_menu_new();
  g_autoptr(GMenu) forget = g_menu_new();
  g_autoptr(GMenu) editing = g_menu_new();
  GMenu *menu = g_menu_new();

  for (const FwPreset *preset = fw_presets(); preset->name; preset++)
    fw_menu_add(presets, _(preset->name), "builder.use", preset->filter);
  list_saved_filters(saved, forget);

  g_menu_append(editing, _("_Save This Filter…"), "builder.save");
  if (g_menu_model_get_n_items(G_MENU_MODEL(forget)) > 0)
    g_menu_append_submenu(editing, _("_Forget"), G_MENU_MODEL(forget));

  g_menu_append_section(menu, NULL, G_MENU_MODEL(presets));
  g_menu_append_section(menu, NULL, G_MENU_MODEL(saved));
  g_menu_append_section(menu, NULL, G_MENU_MODEL(editing));
  return G_MENU_MODEL(menu);
}

gboolean
fw_saved_filters_set(const char *name, const char *filter, GError **error)
{
  g_autoptr(GKeyFile) file = load(error);
  g_autofree char *key = g_uri_escape_string(name, NULL, TRUE);
  g_autofree char *path = file_path();
  g_autofree char *folder = g_path_get_dirname(path);

  if (!file)
    return FALSE;
  if (filter)
    g_key_file_set_string(file, GROUP, key, filter);
  else
    g_key_file_remove_key(file, GROUP, key, NULL);
  g_mkdir_with_parents(folder, 0700);
  return g_key_file_save_to_file(file, path, error);
}
