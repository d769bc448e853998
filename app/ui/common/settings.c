#include "ui/common/settings.h"

/* GLib searches only a few prefixes for schemas. This also looks in the build folder, or else under
 * the prefix that the program was installed to. NULL if the schema is not found. */
static GSettingsSchema *
find_schema(const char *id)
{
  g_autofree char *build_folder = fw_path_beside_program("data");
  const char *folder = g_file_test(build_folder, G_FILE_TEST_IS_DIR) ? build_folder : FW_SCHEMADIR;
  g_autoptr(GSettingsSchemaSource) source = g_settings_schema_source_new_from_directory(
      folder, g_settings_schema_source_get_default(), FALSE, NULL);

  if (!source)
    return NULL;
  return g_settings_schema_source_lookup(source, id, TRUE);
}

GSettings *
fw_settings_new(const char *part)
{
  g_autofree char *id = g_strconcat(FW_APP_ID ".", part, NULL);
  g_autoptr(GSettingsSchema) schema = find_schema(id);

  if (!schema)
    return g_settings_new(id);
  return g_settings_new_full(schema, NULL, NULL);
}
