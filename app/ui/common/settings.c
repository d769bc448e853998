#include "ui/common/settings.h"

GSettings *
fw_settings_new(const char *part)
{
  g_autofree char *id = g_strconcat(FW_APP_ID ".", part, NULL);
  g_autofree char *built = fw_path_beside_program("data");
  GSettingsSchemaSource *usual = g_settings_schema_source_get_default();
  /* Only a few prefixes are searched by themselves. */
  g_autoptr(GSettingsSchemaSource) own = g_settings_schema_source_new_from_directory(
      g_file_test(built, G_FILE_TEST_IS_DIR) ? built : FW_SCHEMADIR, usual, FALSE, NULL);
  g_autoptr(GSettingsSchema) schema = own ? g_settings_schema_source_lookup(own, id, TRUE) : NULL;

  return schema ? g_settings_new_full(schema, NULL, NULL) : g_settings_new(id);
}
