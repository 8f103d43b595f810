#include "ui/common/kiln-settings.h"

static GSettingsSchema *
find_schema (const char *folder)
{
  g_autoptr (GSettingsSchemaSource) source =
      g_settings_schema_source_new_from_directory (folder, NULL, FALSE, NULL);

  return source ? g_settings_schema_source_lookup (source, KILN_APPLICATION_ID, FALSE) : NULL;
}

/* Returns: (transfer full): where @name is if the program runs from its build folder. */
static char *
find_uninstalled (const char *name)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program ? program : "");

  return g_build_filename (folder, "..", "..", "data", name, NULL);
}

char *
kiln_find_data (const char *name)
{
  g_autofree char *uninstalled = find_uninstalled (name);

  return g_file_test (uninstalled, G_FILE_TEST_EXISTS)
             ? g_canonicalize_filename (uninstalled, NULL)
             : g_build_filename (KILN_PKGDATADIR, name, NULL);
}

GSettings *
kiln_settings_new (void)
{
  g_autofree char *build_data = find_uninstalled (NULL);
  g_autoptr (GSettingsSchema) schema = find_schema (build_data);

  /* XDG_DATA_DIRS need not list the prefix. */
  if (!schema)
    schema = find_schema (KILN_SCHEMADIR);
  return schema ? g_settings_new_full (schema, NULL, NULL) : g_settings_new (KILN_APPLICATION_ID);
}
