#include "ui/common/kiln-settings.h"

static GSettingsSchema *
find_schema (const char *folder)
{
  g_autoptr (GSettingsSchemaSource) source =
      g_settings_schema_source_new_from_directory (folder, NULL, FALSE, NULL);

  return source ? g_settings_schema_source_lookup (source, KILN_APPLICATION_ID, FALSE) : NULL;
}

GSettings *
kiln_settings_new (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program ? program : "");
  g_autofree char *build_data = g_build_filename (folder, "..", "..", "data", NULL);
  g_autoptr (GSettingsSchema) schema = find_schema (build_data);

  /* XDG_DATA_DIRS need not list the prefix. */
  if (!schema)
    schema = find_schema (KILN_SCHEMADIR);
  return schema ? g_settings_new_full (schema, NULL, NULL) : g_settings_new (KILN_APPLICATION_ID);
}
